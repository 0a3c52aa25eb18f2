"""Taking named members out of a tar or zip file."""

import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from isomt.errors import IsomtError, unknown
from isomt.text.compression import blaming_damage_on, decompressed, open_bytes


@dataclass(frozen=True)
class _Member:
    path: PurePosixPath
    open: Callable[[], IO[bytes] | None]
    links_to: str = ""

    @property
    def points_outside(self) -> bool:
        return _leaves_folder(self.path) or _leaves_folder(self.path.parent / self.links_to)


def _as_tar(stream: IO[bytes], archive: Path) -> tarfile.TarFile:
    try:
        return tarfile.open(None, "r|", stream)
    except tarfile.ReadError:
        raise IsomtError(
            f"{archive} does not begin as a tar or zip file does. Give a single compressed file "
            "without `archive`, and unpack any other kind of archive yourself."
        ) from None


def _members(archive: Path) -> Iterator[_Member]:
    with open_bytes(archive) as file:
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        if is_zip:
            with zipfile.ZipFile(file) as zipped:
                for name in zipped.namelist():
                    yield _Member(PurePosixPath(name), partial(zipped.open, name))
            return
        with decompressed(file) as stream, _as_tar(stream, archive) as tar:
            for entry in tar:
                opener = partial(tar.extractfile, entry)
                yield _Member(PurePosixPath(entry.name), opener, entry.linkname)
            while stream.read(1 << 20):  # the compression's checksum comes last
                pass


def _leaves_folder(path: PurePosixPath) -> bool:
    depth = 0
    for part in path.parts:
        depth += -1 if part == ".." else 1
        if depth < 0:
            return True
    return path.is_absolute()


def extract(archive: Path, wanted: list[str], folder: Path) -> list[Path]:
    """Copy the members to files of our own naming. With none, just vet the whole archive."""
    targets = {PurePosixPath(name): folder / str(index) for index, name in enumerate(wanted)}
    present = []
    with blaming_damage_on(f"{archive}, as a tar or zip file,"):
        for member in _members(archive):
            if member.points_outside:
                raise IsomtError(
                    f"{archive} has a member that points outside its folder ('{member.path}'). "
                    "It is not the archive that it claims to be; get a new copy."
                )
            present.append(str(member.path))
            if member.path in targets and not member.links_to and (content := member.open()):
                with content, targets[member.path].open("wb") as target:
                    shutil.copyfileobj(content, target)
    for name, target_path in targets.items():
        if not target_path.exists():
            raise IsomtError(f"{archive}: {unknown('member', name, present)}")
    return list(targets.values())
