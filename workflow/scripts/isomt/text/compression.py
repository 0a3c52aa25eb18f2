"""Opening a file that may be compressed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from isomt.errors import IsomtError


def open_bytes(path: Path) -> IO[bytes]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise IsomtError(f"{path}: {error.strerror}") from None
    file.raw.name = ""  # type: ignore[attr-defined]  # names lie, and xopen would believe one
    return file


@contextmanager
def decompressed(file: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    # pzstd's files open with a frame that xopen does not know.
    stream = xopen(file, "rb", threads=0, format="zst" if name.endswith(".zst") else None)
    try:
        yield stream
    except Exception as error:  # each decompressor has errors of its own
        is_disks_fault = isinstance(error, OSError) and error.errno
        if stream is file or is_disks_fault or isinstance(error, IsomtError):
            raise
        raise IsomtError(f"{name} is cut off or damaged ({error}). Get a new copy.") from None
