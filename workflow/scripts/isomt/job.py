"""Runs a function as a rule's script: each of its parameters is a flag, read by its type.

    def count(pairs: list[Path], rules: Rules, output: Path | None = None) -> None: ...

becomes `--pairs A B --rules '{"json": 1}' [--output C] [--log FILE]`.
"""

import argparse
import dataclasses
import inspect
import json
import logging
import os
import sys
import types
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

from isomt.errors import IsomtError

# The retry policy reads a job's log for these two marks.
STOPPED_MARK = "isomt stopped:"
PROGRESS_MARK = "saved update"

_terminal: TextIO | None = None


def say(message: str) -> None:
    """Write to the job's log, and to whoever is watching the run."""
    for stream in filter(None, (sys.stderr, _terminal)):
        try:
            print(message, file=stream, flush=True)
        except OSError:  # a closed terminal must not end a week of training
            continue


def run(function: Callable[..., None]) -> None:
    parser = argparse.ArgumentParser(description=function.__doc__)
    parser.add_argument("--log", type=Path, help="send all output to this file")
    hints = typing.get_type_hints(function)
    for name, parameter in inspect.signature(function).parameters.items():
        required = parameter.default is parameter.empty
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            required=required,
            default=None if required else parameter.default,
            **_flag_options(hints[name]),
        )
    arguments = vars(parser.parse_args())
    if log := arguments.pop("log"):
        _redirect_output(log)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(name)s %(message)s")
    try:
        function(**arguments)
    except IsomtError as error:
        say(f"{STOPPED_MARK} {error}")
        sys.exit(2)


def _flag_options(hint: Any) -> dict[str, Any]:
    if typing.get_origin(hint) in (types.UnionType, typing.Union):
        return {**_flag_options(typing.get_args(hint)[0]), "nargs": "?"}
    if hint == list[Path]:
        return {"type": Path, "nargs": "*"}
    if hint in (Path, str, int, float):
        return {"type": hint}
    return {"type": lambda text: from_json(hint, json.loads(text)), "metavar": "JSON"}


def from_json(hint: Any, value: Any) -> Any:
    """Rebuild the dataclasses, at any depth, that `hint` promises."""
    if value is None:
        return None
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        return from_json(arguments[0], value)
    if origin is list:
        return [from_json(arguments[0], item) for item in value]
    if origin is dict:
        return {key: from_json(arguments[1], item) for key, item in value.items()}
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        hints = typing.get_type_hints(hint)
        return hint(**{key: from_json(hints[key], item) for key, item in value.items()})
    return value


def _redirect_output(log: Path) -> None:
    global _terminal
    _terminal = os.fdopen(os.dup(2), "w", encoding="utf-8")
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
