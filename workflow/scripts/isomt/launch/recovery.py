"""After Snakemake itself was killed: its stale lock, and the jobs that outlived it."""

import ctypes
import fcntl
import getpass
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from isomt.errors import IsomtError
from isomt.files import remove
from isomt.store import holder, try_lock
from isomt.study.layout import RESULTS

STATE = Path(".snakemake/isomt")
JOB_NAME_PREFIX = "isomt_"  # as in profiles/slurm
_PATIENCE_SECONDS = 600
_PR_SET_PDEATHSIG = 1


def die_with_parent() -> None:
    """Snakemake answers SIGTERM by waiting for its jobs, with the lock that its successor needs."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


class Presence:
    """Every Snakemake of a study holds one shared lock, which the kernel frees at its death."""

    def __init__(self, study: str) -> None:
        STATE.mkdir(parents=True, exist_ok=True)
        self._study, self._running = study, (STATE / f"{study}.running").open("a+")
        self._slurm = (STATE / "slurm").open("a+")  # names the last study that ran there
        try:
            self._alone = try_lock(self._running)
        except OSError as error:
            raise IsomtError(
                f"This file system has no file locks ({error}), which keep two trainers apart. "
                "Work on one that has; Lustre needs the mount option `flock`."
            ) from None
        if self._alone:
            self._clear_stale_locks()
        fcntl.flock(self._running, fcntl.LOCK_SH)

    def _clear_stale_locks(self) -> None:
        locks = Path(".snakemake/locks").glob("*.lock")
        for lock in [it for it in locks if f"{RESULTS}/{self._study}/" in it.read_text()]:
            remove(lock.with_name(lock.name.replace("output", "input")))
            remove(lock)

    def take_over(self, store: Path, on_cluster: bool) -> None:
        """No Snakemake would collect an orphan's result. Trainers save on SIGTERM, and resume."""
        slurm_is_free = try_lock(self._slurm)
        self._slurm.seek(0)
        last_on_slurm = self._slurm.read()
        if on_cluster and not slurm_is_free:
            raise IsomtError(
                f"The study '{last_on_slurm}' is running on SLURM from this folder. "
                "Wait for it, or start this one from a folder of its own."
            )
        if slurm_is_free and last_on_slurm and (on_cluster or last_on_slurm == self._study):
            _stop_queued_jobs()
        if on_cluster:
            self._slurm.truncate(0)
            print(self._study, end="", file=self._slurm, flush=True)
        else:
            self._slurm.close()
        if self._alone:
            _stop_local_trainers(store)


def require_slurm() -> None:
    """Otherwise every job fails three times, each with a message that hides the cause."""
    try:
        subprocess.run(["squeue", "--me"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = " ".join(str(getattr(error, "stderr", error)).split())
        raise IsomtError(
            f"SLURM does not answer ({cause}). Start on a login node, or leave out --profile."
        ) from None


def _queued_jobs() -> list[str]:
    """The workflow's own jobs that were submitted from this folder."""
    if not shutil.which("squeue"):
        return []
    command = ["squeue", "--noheader", "--user", getpass.getuser(), "--format", "%i|%j|%Z"]
    listing = subprocess.run(command, capture_output=True, text=True)
    if listing.returncode:
        raise IsomtError(f"squeue failed, so an earlier run's jobs may live on: {listing.stderr}")
    jobs = (line.split("|", 2) for line in listing.stdout.splitlines())
    return [
        number
        for number, name, folder in jobs
        if name.startswith(JOB_NAME_PREFIX) and Path(folder).resolve() == Path.cwd().resolve()
    ]


def _local_trainers(store: Path) -> list[int]:
    holders = filter(None, map(holder, store.glob("models/*/lock")))
    here = (socket.gethostname(), str(Path.cwd()))
    return [it["pid"] for it in holders if (it.get("host"), it.get("folder")) == here]


def _wait_until_none(kind: str, remaining: Callable[[], list[str] | list[int]]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while left := remaining():
        if time.monotonic() > deadline:
            raise IsomtError(
                f"An earlier run's {kind} {left} will not end. End them, and start again."
            )
        time.sleep(1)


def _stop_queued_jobs() -> None:
    if jobs := _queued_jobs():
        print(f"Stopping an earlier run's SLURM jobs: {' '.join(jobs)}", file=sys.stderr)
        subprocess.run(["scancel", *jobs], check=False)
        _wait_until_none("SLURM jobs", _queued_jobs)


def _stop_local_trainers(store: Path) -> None:
    for pid in _local_trainers(store):
        print(f"Stopping an earlier run's trainer, process {pid}", file=sys.stderr)
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
    _wait_until_none("trainers", lambda: _local_trainers(store))
