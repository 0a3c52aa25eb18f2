"""After Snakemake itself was killed: its stale lock, and the jobs that outlived it."""

import os
import shutil
import signal
import socket
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import portalocker

from isomt.errors import IsomtError
from isomt.jobs.state import STATE
from isomt.launch.slurm import queue
from isomt.storage.files import remove
from isomt.storage.locks import try_lock
from isomt.study.plan.layout import RESULTS
from isomt.translation.training.ownership import holder

_PATIENCE_SECONDS = 600


class Presence:
    """Every Snakemake of a study holds one shared lock, which the kernel frees at its death."""

    def __init__(self, study: str) -> None:
        STATE.mkdir(parents=True, exist_ok=True)
        self._study, self._running = study, (STATE / f"{study}.running").open("a+")
        self._slurm = (STATE / "slurm").open("a+")  # names the last study that ran there
        try:
            self._alone = try_lock(self._running)
        except portalocker.LockException as error:
            raise IsomtError(
                f"This file system has no file locks ({error}). isomt needs them to stop two jobs "
                "from training the same model at once. Work on a file system that has them; Lustre "
                "needs the mount option `flock`."
            ) from None
        if self._alone:
            self._clear_stale_locks()
        portalocker.lock(self._running, portalocker.LockFlags.SHARED)

    def _clear_stale_locks(self) -> None:
        locks = Path(".snakemake/locks").glob("*.lock")
        for lock in [lock for lock in locks if f"{RESULTS}/{self._study}/" in lock.read_text()]:
            remove(lock.with_name(lock.name.replace("output", "input")))
            remove(lock)

    def take_over(self, store: Path, adopt: Callable[[], set[str]] | None) -> None:
        """A run on SLURM gives `adopt`, which takes on the orphans that it still needs.

        No Snakemake would collect the others' results. Trainers save on SIGTERM, and resume.
        """
        on_cluster = adopt is not None
        slurm_is_free = try_lock(self._slurm)
        self._slurm.seek(0)
        last_on_slurm = self._slurm.read()
        if on_cluster and not slurm_is_free:
            raise IsomtError(
                f"The study '{last_on_slurm}' is running on SLURM from this folder. "
                "Wait for it, or start this one from a folder of its own."
            )
        if adopted := adopt() if adopt else set():
            print(f"Taking on an earlier run's SLURM jobs: {' '.join(adopted)}", file=sys.stderr)
        if slurm_is_free and last_on_slurm and (on_cluster or last_on_slurm == self._study):
            _stop_queued_jobs(adopted)
        if on_cluster:
            self._slurm.truncate(0)
            print(self._study, end="", file=self._slurm, flush=True)
        else:
            self._slurm.close()
        if self._alone:
            _stop_local_trainers(store, adopted)


@contextmanager
def nothing_running(study: str, store: Path) -> Iterator[None]:
    """A run of any study here may be reading this one's store. One that starts meanwhile waits."""
    STATE.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for path in {STATE / f"{study}.running", *STATE.glob("*.running")}:
            if not try_lock(stack.enter_context(path.open("a+"))):
                raise IsomtError(f"The study '{path.stem}' is running here. Wait for its end.")
        for lock in store.glob("*/*/lock"):
            if holder(lock) is not None:
                raise IsomtError(f"A job is working in {lock.parent}. Wait for its end.")
        if (
            (STATE / "slurm").exists()
            and (STATE / "slurm").read_text()
            and (jobs := _queued_jobs(()))
        ):
            raise IsomtError(
                f"The SLURM jobs {' '.join(jobs)} are from here: they were submitted from this "
                "folder, and have not ended. Wait for them, and try again."
            )
        yield


def _queued_jobs(spared: Collection[str]) -> list[str]:
    """The workflow's own jobs that were submitted from this folder."""
    jobs = queue.list_jobs().values() if shutil.which("squeue") else []
    live = (job.id for job in jobs if job.is_live and job.is_from_this_folder)
    return [job for job in live if job not in spared]


def _local_trainers(store: Path, spared: Collection[str]) -> list[int]:
    here = (socket.gethostname(), str(Path.cwd()))
    return [
        trainer["pid"]
        for trainer in filter(None, map(holder, store.glob("models/*/lock")))
        if (trainer.get("host"), trainer.get("folder")) == here
        and trainer.get("slurm_job") not in spared
    ]


def _wait_until_none(kind: str, remaining: Callable[[], list[str] | list[int]]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while left := remaining():
        if time.monotonic() > deadline:
            raise IsomtError(
                f"An earlier run's {kind} {left} will not end. End them, and start again."
            )
        time.sleep(1)


def _stop_queued_jobs(spared: Collection[str]) -> None:
    if jobs := _queued_jobs(spared):
        print(f"Stopping an earlier run's SLURM jobs: {' '.join(jobs)}", file=sys.stderr)
        queue.cancel(jobs)
        _wait_until_none("SLURM jobs", lambda: _queued_jobs(spared))


def _stop_local_trainers(store: Path, spared: Collection[str]) -> None:
    for pid in _local_trainers(store, spared):
        print(f"Stopping an earlier run's trainer, process {pid}", file=sys.stderr)
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
    _wait_until_none("trainers", lambda: _local_trainers(store, spared))
