"""A thread beside Snakemake's scheduler, which shows the run and records it for `isomt status`."""

import atexit
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from isomt.launch.failures import describe_failure
from isomt.launch.grouping import members
from isomt.launch.retries import Ending
from isomt.launch.watching.displays import display_for_stderr
from isomt.launch.watching.models import ModelState, in_words, seconds_of_training_left
from isomt.storage.files import write_json
from isomt.study.forecast import Forecast
from isomt.study.plan.plan import Plan

_SECONDS_BETWEEN_LOOKS = 3
# By the file that holds the rule.
_STAGES = {
    "download": "downloading",
    "read": "reading",
    "filter": "filtering",
    "assemble": "preparing data",
    "train": "training",
    "analyse": "analysing",
    "report": "reporting",
}


class Watcher:
    def __init__(self, workflow: Any, plan: Plan) -> None:
        self._workflow, self._plan = workflow, plan
        self._jobs = list(workflow.dag.needrun_jobs())
        self._failures: list[str] = []
        self._display, self._ended = display_for_stderr(), threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        self._thread.start()
        atexit.register(self.stop)

    def stop(self) -> None:
        if not self._ended.is_set():
            self._ended.set()
            self._thread.join()
            self._display.close()
            self._record(self._summary([]))

    def note_failure(self, job: Any, ending: Ending) -> None:
        self._failures.append(describe_failure(job, ending))

    def _watch(self) -> None:
        while not self._ended.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(OSError, ValueError):  # a job is just replacing a file that we read
                self._look()

    def _look(self) -> None:
        to_train = {
            job.wildcards.model
            for job in self._jobs
            if job.rule.name == "train_model" and not self._workflow.dag.finished(job)
        }
        states = [ModelState.of(model) for model in self._plan.trained if model.id in to_train]
        summary = self._summary(states)
        self._record(summary)
        training = (shown for shown in states if shown.state == "training")
        self._display.show([summary, *(f"  {shown.model.id}: {shown.words}" for shown in training)])

    def _summary(self, states: list[ModelState]) -> str:
        done = sum(map(self._workflow.dag.finished, self._jobs))
        running = list(self._workflow.scheduler.running)
        files = {Path(members(job)[0].rule.snakefile).stem for job in running}
        words = [f"{done} of {len(self._jobs)} jobs done"]
        if stages := [stage for file, stage in _STAGES.items() if file in files]:
            words.append(f"now {', '.join(stages)}")
        if self._failures:
            words.append(f"{len(self._failures)} failed")
        if left := seconds_of_training_left(states, Forecast(self._plan)):
            words.append(f"{len(states)} to train, in about {in_words(left)}")
        return "; ".join(words)

    def _record(self, summary: str) -> None:
        state = {
            "summary": summary,
            "failures": list(self._failures),
            "ended": self._ended.is_set(),
            "host": socket.gethostname(),
            "written": time.time(),
        }
        with suppress(OSError):
            write_json(Path(self._plan.layout.run_state), state)
