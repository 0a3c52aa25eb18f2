"""The job's side of a rule: call one function of the package with the rule's arguments.

    python run_job.py corpus.filtering.shards:split_corpus threads=2 <<<'{"parts": ["a"], ...}'

`launch/calls.py` writes that command. The function's annotations say how each argument is read.
"""

import inspect
import json
import logging
import sys

from pydantic import validate_call

from isomt.imports import import_heavy
from isomt.messages import stop_on_error
from isomt.specs import Json


def call(function_name: str, arguments: Json) -> None:
    module, name = function_name.split(":")
    function = getattr(import_heavy(f"isomt.{module}"), name)
    # Snakemake has no absent file but the empty list.
    absent = {
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default is None and arguments.get(name) == []
    }
    given = {name: value for name, value in arguments.items() if name not in absent}
    validate_call(function)(**given)


def main() -> None:
    function_name, *settings = sys.argv[1:]
    arguments = json.load(sys.stdin) | dict(setting.split("=", 1) for setting in settings)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(name)s %(message)s")
    with stop_on_error():
        call(function_name, arguments)
