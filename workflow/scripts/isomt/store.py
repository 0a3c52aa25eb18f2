"""Costly results, kept in folders named by a digest of all that determines them.

Snakemake deletes a job's outputs whenever it reruns the job, and it reruns for a mere change of
date. The store is outside its view, so a rerun with the same content only looks the result up.
"""

import fcntl
import json
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from isomt.files import atomic, copy, digest, remove_partials


def entry(store: Path, kind: str, determinants: Any) -> Path:
    return store / kind / digest(determinants)[:20]


def is_built(folder: Path) -> bool:
    return (folder / "result").exists()


def build_once(folder: Path, output: Path, build: Callable[[Path], None]) -> None:
    """Copy the folder's result to `output`, after calling `build(path)` if there is none yet."""
    result = folder / "result"
    with locked(folder / "lock"):
        if not is_built(folder):
            remove_partials(folder)
            with atomic(result) as partial:
                build(partial)
    copy(result, output)


def try_lock(file: IO[str], mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _read_holder(file: IO[str]) -> dict[str, Any]:
    file.seek(0)
    try:
        return dict(json.loads(file.read()))
    except ValueError:  # the holder is just writing its name
        return {}


def holder(path: Path) -> dict[str, Any] | None:
    """Who holds a lock now, or None."""
    with path.open("a+") as file:
        return None if try_lock(file) else _read_holder(file)


@contextmanager
def locked(
    path: Path, owner: str = "", when_busy: Callable[[dict[str, Any]], None] | None = None
) -> Iterator[None]:
    """Hold a lock that dies with the process. `when_busy` may raise rather than wait."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as file:
        if not try_lock(file):
            if when_busy:
                when_busy(_read_holder(file))
            fcntl.flock(file, fcntl.LOCK_EX)
        file.truncate(0)
        where = {"host": socket.gethostname(), "pid": os.getpid(), "folder": str(Path.cwd())}
        json.dump({"owner": owner, **where, "slurm_job": os.environ.get("SLURM_JOB_ID")}, file)
        file.flush()
        yield
