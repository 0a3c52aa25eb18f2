"""Runs a function as a rule's script: each of its parameters is a flag, read by its type.

    def count(pairs: list[Path], rules: Rules, output: Path | None = None) -> None: ...

becomes `--pairs A B --rules '{"json": 1}' [--output C]`.
"""

import argparse
import ctypes
import dataclasses
import inspect
import json
import logging
import os
import signal
import sys
import types
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from isomt.errors import IsomtError, NodeError

# The retry policy reads a job's log for these marks.
STOPPED_MARK = "isomt stopped:"
NODE_MARK = "isomt found a faulty node:"
PROGRESS_MARK = "saved update"

INTERRUPTED_STATUS = 128 + signal.SIGTERM
_PR_SET_PDEATHSIG = 1

# Put before each rule's command: it keeps Snakemake's own stderr open for `say`.
SHELL_PREFIX = "set -euo pipefail; exec 3>&2; export ISOMT_WATCHER=3; "


def say(message: str) -> None:
    """Write to the job's log, and to whoever is watching the run."""
    print(message, file=sys.stderr, flush=True)
    if watcher := os.environ.get("ISOMT_WATCHER"):
        with suppress(OSError):  # a closed terminal must not end a week of training
            os.write(int(watcher), f"{message}\n".encode())


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@contextmanager
def stop_on_error() -> Iterator[None]:
    """End a job's process with the message alone, marked for the retry policy."""
    try:
        yield
    except IsomtError as error:
        say(f"{NODE_MARK if isinstance(error, NodeError) else STOPPED_MARK} {error}")
        sys.exit(2)


def run(function: Callable[..., None]) -> None:
    parser = argparse.ArgumentParser(description=function.__doc__)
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
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(name)s %(message)s")
    with stop_on_error():
        function(**arguments)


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
