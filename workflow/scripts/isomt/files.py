"""Writing files whole or not at all, and naming content by its digest."""

import csv
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isomt.errors import NewerFormatError

_PACKAGE = Path(__file__).resolve().parent
# The folder with the Snakefile: inside the package when installed from a wheel.
WORKFLOW_ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[2]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden path for a file or folder, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield partial
        for file in partial.rglob("*") if partial.is_dir() else [partial]:
            if not file.is_symlink():
                _flush_to_disk(file)
        if partial.is_dir():
            remove(path)
        partial.replace(path)
    finally:
        remove(partial)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    with atomic(path) as partial:
        partial.mkdir()
        yield partial


def _flush_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_partials(folder: Path) -> None:
    """Clear what a killed writer left. Only for a folder that the caller has locked."""
    for partial in folder.glob(".partial-*"):
        remove(partial)


def copy(source: Path, target: Path) -> None:
    with atomic(target) as partial:
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, partial)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def file_digest(path: Path) -> str:
    """SHA-256 of a file; of a folder, a digest of its visible files' names and contents."""
    if path.is_dir():
        names = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
        visible = [name for name in names if not any(part[0] == "." for part in name.parts)]
        return digest({name.as_posix(): file_digest(path / name) for name in visible})
    sha = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            sha.update(block)
    return sha.hexdigest()


def text_digest(lines: Iterable[str]) -> str:
    sha = hashlib.sha256()
    for line in lines:
        sha.update(f"{line}\n".encode())
    return sha.hexdigest()


def digest(content: Any) -> str:
    """SHA-256 of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def require_format(path: Path, found: int, known: int) -> None:
    if found > known:
        raise NewerFormatError(
            f"{path} has format version {found}, and this isomt reads up to {known}. Upgrade isomt."
        )
