"""Opening a file that may be compressed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from isomt.errors import IsomtError

_SKIPPABLE_FRAME = b"\x2a\x4d\x18"  # of zstd, which xopen does not know


def open_bytes(path: Path) -> IO[bytes]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise IsomtError(f"{path}: {error.strerror}") from None
    file.raw.name = ""  # type: ignore[attr-defined]  # names lie, and xopen would believe one
    return file


@contextmanager
def blaming_damage_on(name: str) -> Iterator[None]:
    """Each decompressor has errors of its own."""
    try:
        yield
    except Exception as error:
        is_disks_fault = isinstance(error, OSError) and error.errno
        if is_disks_fault or isinstance(error, IsomtError | MemoryError):
            raise
        raise IsomtError(f"{name} is cut off or damaged ({error}). Get a new copy.") from None


def decompressed(file: Any) -> IO[bytes]:
    is_from_pzstd = file.peek(4)[1:4] == _SKIPPABLE_FRAME
    return xopen(file, "rb", threads=0, format="zst" if is_from_pzstd else None)
