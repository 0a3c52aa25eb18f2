"""One training process for each device, under a supervisor.

A process whose partner has died waits inside PyTorch, deaf to signals. So the supervisor computes
nothing itself, and ends the others as soon as one fails.
"""

import multiprocessing
import signal
import sys
import tempfile
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from isomt.jobs.imports import import_heavy
from isomt.jobs.messages import say, stop_on_error
from isomt.jobs.signals import INTERRUPTED_STATUS, die_with_parent
from isomt.translation.training.attempt import Attempt

_SECONDS_TO_SAVE = 300
_WORKER = "isomt.translation.training_process"  # it loads PyTorch, so only when it is needed


def _work(rank: int, attempt: Attempt, meeting_place: Path) -> None:
    die_with_parent()
    with stop_on_error():
        import_heavy(_WORKER).train_as(rank, attempt, meeting_place)


def _supervise(name: str, workers: list[BaseProcess]) -> int:
    """The job's exit status, once all have ended or one has failed."""
    deadline = float("inf")

    def pass_on(number: int, frame: object) -> None:
        nonlocal deadline
        deadline = min(deadline, time.monotonic() + _SECONDS_TO_SAVE)
        for worker in workers:
            worker.terminate()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, pass_on)
    while True:
        statuses = [worker.exitcode for worker in workers]
        for rank, status in enumerate(statuses):
            if status not in (None, 0, INTERRUPTED_STATUS):
                say(f"{name}: process {rank} ended with status {status}; ending the others")
                return 1
        alive = [workers[rank].sentinel for rank, status in enumerate(statuses) if status is None]
        if not alive:
            return INTERRUPTED_STATUS if INTERRUPTED_STATUS in statuses else 0
        if len(alive) < len(workers):
            deadline = min(deadline, time.monotonic() + _SECONDS_TO_SAVE)
        if time.monotonic() > deadline:
            say(f"{name}: a process has not stopped within {_SECONDS_TO_SAVE} s; ending it")
            return 1
        wait(alive, timeout=1)


def train(attempt: Attempt) -> None:
    if attempt.machine.processes == 1:
        import_heavy(_WORKER).train_as(0, attempt)
        return
    # Forked, so that they share the model's lock. This process has not loaded PyTorch.
    new_process = multiprocessing.get_context("fork").Process
    with tempfile.TemporaryDirectory() as folder:
        workers: list[BaseProcess] = [
            new_process(target=_work, args=(rank, attempt, Path(folder, "meeting")), daemon=True)
            for rank in range(attempt.machine.processes)
        ]
        for worker in workers:
            worker.start()
        status = _supervise(attempt.name, workers)
        for worker in workers:
            worker.kill()
            worker.join()
    if status:
        sys.exit(status)
