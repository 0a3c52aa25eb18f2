"""A model's lock, which names the trainer that holds it."""

import json
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from isomt.specs import Json
from isomt.storage.locks import locked, try_lock


def holder(lock: Path) -> Json | None:
    with lock.open("a+") as file:
        if try_lock(file):
            return None
    try:
        return dict(json.loads(lock.read_text()))
    except ValueError:  # the holder is just writing its name
        return {}


@contextmanager
def owned(lock: Path, owner: str, when_busy: Callable[[Json], None]) -> Iterator[None]:
    """`when_busy` is told of the holder, and may raise rather than wait."""
    if lock.exists() and (other := holder(lock)) is not None:
        when_busy(other)
    with locked(lock) as file:
        file.truncate(0)
        where = {"host": socket.gethostname(), "pid": os.getpid(), "folder": str(Path.cwd())}
        json.dump({"owner": owner, **where, "slurm_job": os.environ.get("SLURM_JOB_ID")}, file)
        file.flush()
        yield
