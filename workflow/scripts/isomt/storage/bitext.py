"""The workflow's own text format: zstd, one `source<TAB>target` line a pair.

Reading a corpus removes every tab and line break from its sentences, so nothing is escaped.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar

from isomt.storage.damage import naming_damage
from isomt.storage.files import whole_file

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Pair = tuple[str, str]
Item = TypeVar("Item")


@contextmanager
def reader(path: Path) -> Iterator[IO[bytes]]:
    with naming_damage(path, signs=(zstd.ZstdError, EOFError)), zstd.open(path, "rb") as file:
        yield file  # type: ignore[misc]


@contextmanager
def writer(path: Path, is_temporary: bool = False) -> Iterator[IO[bytes]]:
    # The checksum turns a damaged file into an error rather than into wrong text.
    options = {
        zstd.CompressionParameter.compression_level: 1 if is_temporary else 2,
        zstd.CompressionParameter.checksum_flag: 1,
    }
    with whole_file(path) as packed, zstd.open(packed, "wb", options=options) as file:  # type: ignore[call-overload]
        file.write(b"")  # starts a frame, without which an empty file would read as cut off
        yield file


def line_batches(path: Path, batch_bytes: int = 1 << 22) -> Iterator[list[bytes]]:
    """The file's lines without their ends, a few megabytes at a time."""
    with reader(path) as file:
        while block := file.read(batch_bytes):
            yield (block + file.readline()).split(b"\n")[:-1]


def write_lines(file: IO[bytes], lines: list[bytes]) -> None:
    if lines:
        file.write(b"\n".join(lines) + b"\n")


def columns(lines: list[bytes], width: int = 2) -> list[list[str]]:
    """Tab-separated lines as one list for each column."""
    cells = b"\t".join(lines).decode().split("\t") if lines else []
    return [cells[column::width] for column in range(width)]


def read_pairs(path: Path) -> Iterator[Pair]:
    for lines in line_batches(path):
        sources, targets = columns(lines)
        yield from zip(sources, targets, strict=True)


def write_pairs(path: Path, pairs: Iterable[Pair]) -> int:
    count = 0
    with writer(path) as file:
        for batch in batched(pairs, 2000):
            file.write(("\n".join(map("\t".join, batch)) + "\n").encode())
            count += len(batch)
    return count


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
