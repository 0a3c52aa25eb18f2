"""Writing files and folders whole or not at all, and reading our own small ones."""

import csv
import io
import json
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from boltons.fileutils import atomic_save

from isomt.errors import NewerFormatError
from isomt.storage.damage import MAKE_IT_AGAIN, naming_a_full_disk, naming_damage
from isomt.storage.tsv_cells import marked, unmarked

PRIVATE = 0o600  # the permissions of a file with a secret
_PARTIAL = ".partial-"


@contextmanager
def whole_file(path: Path, permissions: int | None = None) -> Iterator[IO[bytes]]:
    partial = path.with_name(f"{_PARTIAL}{uuid.uuid4().hex}")
    with naming_a_full_disk(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with atomic_save(str(path), part_file=partial.name, file_perms=permissions) as file:
                yield file
        finally:
            partial.unlink(missing_ok=True)  # which stays when the last flush fails


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_PARTIAL, dir=path.parent) as hidden:
        folder = Path(hidden, path.name)
        folder.mkdir()
        yield folder
        remove(path)
        folder.rename(path)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_partials(folder: Path) -> None:
    """Clear what a killed writer left. Only for a folder that the caller has locked."""
    for partial in folder.glob(f"{_PARTIAL}*"):
        remove(partial)


def copy(source: Path, target: Path) -> None:
    if source.is_dir():
        with whole_folder(target) as folder:
            for member in source.iterdir():
                copy(member, folder / member.name)
    else:
        with source.open("rb") as original, whole_file(target) as file:
            shutil.copyfileobj(original, file)


def write_text(path: Path, text: str, permissions: int | None = None) -> None:
    with whole_file(path, permissions) as file:
        file.write(text.encode())


def write_json(path: Path, content: Any, permissions: int | None = None) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n", permissions)


def read_json(path: Path, way_out: str = MAKE_IT_AGAIN) -> Any:
    with naming_damage(path, way_out):
        return json.loads(path.read_text(encoding="utf-8"))


def write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, delimiter="\t", lineterminator="\n")
    writer.writerow({column: marked(column) for column in columns})
    writer.writerows({column: marked(cell) for column, cell in row.items()} for row in rows)
    write_text(path, text.getvalue())


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return [
            {unmarked(column): unmarked(cell) for column, cell in row.items()}
            for row in csv.DictReader(file, delimiter="\t")
        ]


def require_format(path: Path, found: int, known: int) -> None:
    if found > known:
        raise NewerFormatError(
            f"{path} has format version {found}, and this isomt reads up to {known}. Upgrade isomt."
        )
