"""The job's side of a rule. It reads a list of `Job`s as JSON, and runs them in one process.

    python run_job.py split_corpus threads=2 <<<'[{"function": "corpus.filtering.shards:...}]'

`launch/calls.py` writes that command. A function's annotations say how each argument is read.
"""

import inspect
import json
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import NoneType
from typing import get_args

from pydantic import validate_call

from isomt.jobs.findings import FOLDER, recording
from isomt.jobs.imports import import_heavy
from isomt.jobs.job import Job
from isomt.jobs.messages import stop_on_error
from isomt.specs import Json
from isomt.storage.damage import IS_REMOVED, damaged, naming_a_full_disk
from isomt.storage.files import remove
from isomt.storage.left_out import LeftOut, leave_out, reason_in
from isomt.storage.seals import matches_seal


def _call(job: Job, settings: Json) -> None:
    module, name = job.function.split(":")
    function = getattr(import_heavy(f"isomt.{module}"), name)
    function = getattr(function, "compute", function)  # of an analysis
    parameters = inspect.signature(function).parameters
    given = job.arguments | job.unrecorded | job.outputs | settings
    # Snakemake has no absent file but the empty list.
    optional = (key for key in parameters if NoneType in get_args(parameters[key].annotation))
    absent = {key: None for key in optional if given.get(key) == []}
    with warnings.catch_warnings():  # so that no job's filters reach the next
        validate_call(function)(**given | absent)


def require_sound_inputs(job: Job) -> None:
    """Those that are damaged are copies, or cheap. A user's own files are never touched."""
    inputs = list(map(Path, job.inputs))
    for path in inputs:
        if path.is_relative_to(job.study) and not matches_seal(path):
            remove(path)
            raise damaged(path, IS_REMOVED)
    # A job about one model has that model's file first.
    if "model" in job.wildcards and inputs and (reason := reason_in(inputs[0])):
        raise LeftOut(reason)


def _leave_outputs_out(job: Job, reason: str) -> None:
    # Those that are folders are named after the evaluation set.
    folder_name = f"{job.wildcards.get('dev')}.{job.wildcards.get('split')}"
    for path in map(Path, job.outputs.values()):
        remove(path)
        leave_out(path, reason, is_folder=path.name == folder_name)


def run(job: Job, settings: Json) -> None:
    """`settings` are the arguments that shape no result, such as the device."""
    if not job.study:
        _call(job, settings)
        return
    name, stage = job.output_names[0], job.function.split(":")[0].split(".")[-2]
    with (
        naming_a_full_disk(job.receipts.path_of(name)),
        recording(Path(job.study, FOLDER), name, stage, job.wildcards),
    ):
        receipt = job.receipt()
        job.receipts.withdraw(job.output_names)
        try:
            require_sound_inputs(job)
            _call(job, settings)
        except LeftOut as reason:
            _leave_outputs_out(job, str(reason))
        job.sign(receipt)


@contextmanager
def _logging_to(log: Path) -> Iterator[None]:
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(file.fileno(), stream.fileno())
        yield


def main() -> None:
    settings = dict(word.split("=", 1) for word in sys.argv[2:])
    first, *companions = (Job(**fields) for fields in json.load(sys.stdin))
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(name)s %(message)s")
    with stop_on_error():
        run(first, settings)
    for job in companions:
        # One that fails leaves no receipt. So Snakemake runs it alone, and tells its fault then.
        with suppress(Exception), _logging_to(Path(job.log)):
            run(job, settings)
