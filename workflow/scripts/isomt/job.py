"""The job's side of a rule: call one function of the package with the rule's arguments.

    python run_job.py corpus.filtering.shards:split_corpus threads=2 <<<'{"parts": ["a"], ...}'

`launch/calls.py` writes that command. The function's annotations say how each argument is read.
"""

import inspect
import json
import logging
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, validate_call

from isomt.findings import FOLDER, recording
from isomt.imports import import_heavy
from isomt.messages import JOB_KEY, RESULTS_VARIABLE, stop_on_error
from isomt.specs import Json
from isomt.storage.damage import IS_REMOVED, damaged, naming_a_full_disk
from isomt.storage.files import remove
from isomt.storage.left_out import LeftOut, leave_out, reason_in
from isomt.storage.seals import matches_seal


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


@dataclass(frozen=True)
class Job:
    """What a rule says of any job, besides its function's arguments."""

    wildcards: dict[str, str]
    inputs: list[Path]
    outputs: list[Path]

    def require_sound_inputs(self, results: Path) -> None:
        """Those that are damaged are copies, or cheap. A user's own files are never touched."""
        for path in self.inputs:
            if path.is_relative_to(results) and not matches_seal(path):
                remove(path)
                raise damaged(path, IS_REMOVED)
        # A job about one model has that model's file first.
        if "model" in self.wildcards and self.inputs and (reason := reason_in(self.inputs[0])):
            raise LeftOut(reason)

    def leave_outputs_out(self, reason: str) -> None:
        # Those that are folders are named after the evaluation set.
        folder_name = f"{self.wildcards.get('dev')}.{self.wildcards.get('split')}"
        for path in self.outputs:
            leave_out(path, reason, is_folder=path.name == folder_name)

    def run(self, function_name: str, arguments: Json, results: Path) -> None:
        name, stage = str(self.outputs[0]), function_name.split(":")[0].split(".")[-2]
        with naming_a_full_disk(name), recording(results / FOLDER, name, stage, self.wildcards):
            try:
                self.require_sound_inputs(results)
                call(function_name, arguments)
            except LeftOut as reason:
                self.leave_outputs_out(str(reason))


def main() -> None:
    function_name, *settings = sys.argv[1:]
    arguments = json.load(sys.stdin) | dict(setting.split("=", 1) for setting in settings)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(name)s %(message)s")
    job = arguments.pop(JOB_KEY, None)
    with stop_on_error():
        if job and RESULTS_VARIABLE in os.environ:
            results = Path(os.environ[RESULTS_VARIABLE])
            TypeAdapter(Job).validate_python(job).run(function_name, arguments, results)
        else:  # outside a study
            call(function_name, arguments)
