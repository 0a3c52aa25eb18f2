"""Checksums for the stored files whose format has none, such as vocabularies and cosines."""

from pathlib import Path

from isomt.storage.digests import file_digest
from isomt.storage.files import write_text


def _seal_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def seal(path: Path) -> None:
    write_text(_seal_of(path), file_digest(path))


def is_sealed(path: Path) -> bool:
    return _seal_of(path).exists()


def stated_seal(path: Path) -> str | None:
    return _seal_of(path).read_text() if is_sealed(path) else None


def matches_seal(path: Path, content: Path | None = None) -> bool:
    """Or whether `content` would, in its place. True where there is no seal to go by."""
    return not is_sealed(path) or _seal_of(path).read_text() == file_digest(content or path)


def sealed_below(folder: Path) -> list[Path]:
    sealed = (path.with_name(path.stem[1:]) for path in sorted(folder.rglob(".*.sha256")))
    return list(filter(Path.exists, sealed))
