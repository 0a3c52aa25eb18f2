"""The words for a file of ours that cannot be written or read."""

import errno
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from isomt.errors import IsomtError

MAKE_IT_AGAIN = "Delete it and start again, and it is made anew."
IS_REMOVED = "It has been removed. Start again, and it is made anew; nothing is retrained."
FULL_DISK = (
    "the disk is full, or your quota is used up. Free some space, or set `scratch` in "
    "profiles/site.yaml. Then start again: all that has finished is kept."
)
_SIGNS_OF_DAMAGE = (ValueError, EOFError, zipfile.BadZipFile, zlib.error)


def is_from_a_full_disk(error: BaseException | None) -> bool:
    """Libraries wrap the system's error in their own, and NumPy only says how little it wrote."""
    while error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        if "No space left on device" in str(error) or " requested and " in str(error):
            return True
        error = error.__context__
    return False


@contextmanager
def naming_a_full_disk(path: Path | str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, IsomtError) or not is_from_a_full_disk(error):
            raise
        raise IsomtError(f"{path} cannot be written: {FULL_DISK}") from None


def damaged(path: Path, way_out: str = MAKE_IT_AGAIN) -> IsomtError:
    return IsomtError(f"{path} is cut off or damaged. {way_out}")


@contextmanager
def naming_damage(
    path: Path, way_out: str = MAKE_IT_AGAIN, signs: tuple[type[Exception], ...] = _SIGNS_OF_DAMAGE
) -> Iterator[None]:
    try:
        yield
    except IsomtError:
        raise
    except signs:
        raise damaged(path, way_out) from None
