"""The digest of a file as it is now. A large file is read only once for as long as it stays so.

Any write moves a file's ctime, which no program can set back. So a copy, or an edit that keeps size
and date, is read again.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

from isomt.errors import IsomtError
from isomt.jobs.state import STATE
from isomt.storage.digests import digest, file_digest, visible_files
from isomt.storage.files import read_json, write_json

_WORTH_REMEMBERING = 1 << 22  # bytes


@cache
def _of_file(path: Path, size: int, *stamps: int) -> str:
    if size < _WORTH_REMEMBERING:
        return file_digest(path)
    note, state = STATE / "digests" / digest(str(path))[:24], [size, *stamps]
    with suppress(FileNotFoundError, IsomtError):
        if (remembered := read_json(note))["state"] == state:
            return str(remembered["digest"])
    found = file_digest(path)
    if STATE.parent.is_dir():  # a command that runs elsewhere leaves nothing behind
        with suppress(OSError, IsomtError):  # a colleague's folder may be read-only
            write_json(note, {"state": state, "digest": found})
    return found


def content_of(path: Path) -> str | None:
    """None where there is no such file or folder."""
    if path.is_dir():
        return digest({name: content_of(path / name) for name in visible_files(path)})
    if not path.exists():
        return None
    stat = path.stat()
    return _of_file(path.resolve(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
