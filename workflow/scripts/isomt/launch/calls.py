"""The rule's side of a job: its `params` and its `shell`. `isomt.job` is the other side.

A rule's named inputs, outputs and arguments are the parameters of one function. Two names are
only for Snakemake: the input `after` orders jobs, and the argument `rerun_on` reruns one.
"""

import json
from collections.abc import Callable
from typing import Any

from isomt.messages import JOB_KEY, WATCHER_VARIABLE
from isomt.specs import Json, canonical

SCRIPT_VARIABLE = "ISOMT_RUN_JOB"


def _of_job(argument: Any, wildcards: Any) -> Any:
    return argument(wildcards) if callable(argument) else argument


def _as_recorded(value: Any) -> Any:
    """Snakemake reruns a job when this differs from its record, even in the order of its keys."""
    if value is None:
        return []
    return value if type(value) in (str, int, float) else json.dumps(canonical(value))


def arguments(rerun_on: Any = None, unrecorded: Json | None = None, **given: Any) -> dict[str, Any]:
    """Each is a value, or a function of the wildcards.

    Those in `unrecorded` do not shape the result, such as an error's words, and so rerun nothing.
    """

    def recorded(argument: Any) -> Callable[[Any], Any]:
        return lambda wildcards: _as_recorded(_of_job(argument, wildcards))

    # It takes `input`, and so Snakemake keeps no record of it.
    def as_json(wildcards: Any, input: Any, output: Any) -> str:
        files = {
            name: paths for name, paths in (*input.items(), *output.items()) if name != "after"
        }
        passed = given | (unrecorded or {})
        values = {name: _of_job(argument, wildcards) for name, argument in passed.items()}
        job = {"wildcards": dict(wildcards.items()), "inputs": [*input], "outputs": [*output]}
        return json.dumps(canonical(files | values | {JOB_KEY: job}))

    params = {name: recorded(argument) for name, argument in given.items()} | {"as_json": as_json}
    return params if rerun_on is None else params | {"rerun_on": rerun_on}


def call(function: str, *settings: str) -> str:
    """`settings` are arguments whose change reruns nothing, such as `resources.device`."""
    words = "".join(f" {setting.split('.')[-1]}={{{setting}:q}}" for setting in settings)
    # With exec, a SIGTERM ends no shell before a trainer has saved.
    command = f'exec python "${SCRIPT_VARIABLE}" {function}{words}'
    return f"{WATCHER_VARIABLE}=3 {command} <<<{{params.as_json:q}} 3>&2 &>{{log:q}}"
