"""Taking named members out of a tar or zip file."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from isomt.corpus.lines import decompressed
from isomt.errors import IsomtError, unknown


def _entries(archive: Path) -> Iterator[tuple[str, str, Callable[[], IO[bytes] | None]]]:
    """Each member's name, the target if it is a link, and a way to open it."""
    with archive.open("rb") as file:
        if file.peek(2)[:2] == b"PK":
            with zipfile.ZipFile(file) as zipped:
                for name in zipped.namelist():
                    yield name, "", partial(zipped.open, name)
            return
        with decompressed(file, str(archive)) as stream, tarfile.open(None, "r|", stream) as tar:
            for member in tar:
                yield member.name, member.linkname, partial(tar.extractfile, member)
            while stream.read(1 << 20):  # the compression's checksum comes last
                pass


def _leaves_folder(path: PurePosixPath) -> bool:
    depth = 0
    for part in path.parts:
        depth += -1 if part == ".." else 1
        if depth < 0:
            return True
    return path.is_absolute()


def extract(archive: Path, members: list[str], folder: Path) -> list[Path]:
    """Copy the members to files of our own naming. With none, just vet the whole archive."""
    targets = {str(PurePosixPath(name)): folder / str(i) for i, name in enumerate(members)}
    names = []
    try:
        for name, link, open_member in _entries(archive):
            path = PurePosixPath(name)
            if _leaves_folder(path) or (link and _leaves_folder(path.parent / link)):
                raise IsomtError(
                    f"{archive} has a member that points outside its folder ('{name}'). "
                    "It is not the archive that it claims to be; get a new copy."
                )
            names.append(str(path))
            if str(path) in targets and not link and (content := open_member()):
                with content, targets[str(path)].open("wb") as target:
                    shutil.copyfileobj(content, target)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        raise IsomtError(
            f"{archive} is cut off, damaged, or no tar or zip file ({error}). Get a new copy."
        ) from None
    for name, path_on_disk in targets.items():
        if not path_on_disk.exists():
            raise IsomtError(f"{archive}: {unknown('member', name, names)}")
    return list(targets.values())
