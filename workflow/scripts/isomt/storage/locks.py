"""Locks that the kernel frees when their process dies."""

from pathlib import Path
from typing import IO

import portalocker
from portalocker import LockFlags


def locked(path: Path) -> portalocker.Lock:
    """For a `with` block, which waits for its turn."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return portalocker.Lock(path, "a+", flags=LockFlags.EXCLUSIVE)


def try_lock(file: IO[str]) -> bool:
    try:
        portalocker.lock(file, LockFlags.EXCLUSIVE | LockFlags.NON_BLOCKING)
    except portalocker.AlreadyLocked:
        return False
    return True
