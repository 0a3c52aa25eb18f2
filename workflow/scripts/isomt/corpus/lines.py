"""The lines of a file as people bring it: any compression, encoding, line end or stray byte."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from isomt import bitext
from isomt.errors import IsomtError

MAX_LINE_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 18

# Lone surrogates cannot come out of valid text, so they can mark what went wrong in a line.
INVALID = "\udc80"
TOO_LONG = "\udc81"
codecs.register_error("isomt-mark", lambda error: (INVALID, error.end))

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ": lzma.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": bz2.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": bitext.reader,
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SPACE_LIKE = "\t\v\f\r\x1c\x1d\x1e\x1f\x85\u2028\u2029"
_CONTROL = r"\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff"
_NEEDS_REPAIR = re.compile(f"[{_CONTROL}]")
NEEDS_CARE = re.compile(f"[{_CONTROL}{INVALID}{TOO_LONG}]")


@dataclass
class Tally:
    """What reading repaired and dropped, by reason."""

    repaired: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)


@contextmanager
def decompressed(file: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """Compression is told by content, since names lie."""
    start = file.peek(16)[:16]  # type: ignore[attr-defined]
    opener = next((it for magic, it in _DECOMPRESSORS.items() if re.match(magic, start)), None)
    try:
        yield opener(file) if opener else file
    except (EOFError, OSError, zlib.error, lzma.LZMAError, bitext.zstd.ZstdError) as error:
        if isinstance(error, OSError) and error.errno:  # the disk's fault, not the file's
            raise
        raise IsomtError(f"{name} is cut off or damaged ({error}). Get a new copy.") from None


def known_encoding(name: str | None) -> str | None:
    try:
        return name and codecs.lookup(name).name
    except LookupError:
        raise IsomtError(f"unknown encoding '{name}'; try cp1251, cp1252 or gb18030") from None


def _detect_encoding(start: bytes, stated: str | None, name: str) -> str:
    if start.startswith(b"PK\x03\x04") or start[257:262] == b"ustar":
        raise IsomtError(
            f"{name} is an archive or a spreadsheet, not text. Name it as `archive` and its "
            "members as `files`, or export it as CSV."
        )
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    if stated:
        return stated
    # Without a mark, UTF-16 shows in the zero beside each space and line end.
    separators = start.count(b" ") + start.count(b"\n")
    for encoding, wide in (("utf-16-le", (b" \0", b"\n\0")), ("utf-16-be", (b"\0 ", b"\0\n"))):
        units = [start[index : index + 2] for index in range(0, min(len(start), 4096), 2)]
        found = sum(unit in wide for unit in units)
        if found > 1 and found > 0.4 * separators * min(1, 4096 / len(start)):
            return encoding
    return "utf-8"


def _texts(stream: IO[bytes], encoding: str | None, name: str) -> Iterator[str]:
    block = stream.read(_BLOCK_BYTES)
    decoder = codecs.getincrementaldecoder(_detect_encoding(block, encoding, name))("isomt-mark")
    text = decoder.decode(block)
    ends_lines_with_cr = "\n" not in text and (text.count("\r") > 1 or text.endswith("\r"))
    while block:
        yield text.replace("\r", "\n") if ends_lines_with_cr else text
        block = stream.read(_BLOCK_BYTES)
        text = decoder.decode(block)
    yield decoder.decode(b"", final=True)


def _line_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    pending, skipping = "", False
    for text in texts:
        lines = (pending + text).replace("\r\n", "\n").split("\n")
        # Only the first line can have grown over several blocks.
        if skipping or len(lines[0].encode(errors="replace")) > MAX_LINE_BYTES:
            lines[0], skipping = TOO_LONG, len(lines) == 1
        pending = lines.pop()
        yield lines
    if pending:
        yield [pending.removesuffix("\r")]


def stream_lines(file: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Lines split at LF alone. A bad one holds INVALID or is TOO_LONG, and keeps its place."""
    total = non_ascii = invalid = first_invalid = 0
    with decompressed(file, name) as stream:
        for lines in _line_batches(_texts(stream, encoding, name)):
            bad = [index for index, line in enumerate(lines) if INVALID in line]
            first_invalid = first_invalid or (total + bad[0] + 1 if bad else 0)
            total, invalid = total + len(lines), invalid + len(bad)
            non_ascii += len(lines) - sum(map(str.isascii, lines))
            if invalid > 0.02 * total and invalid > 0.5 * non_ascii:
                raise IsomtError(
                    f"{name} is not in {encoding or 'UTF-8'}: {invalid} of its first {total} lines "
                    f"are invalid, from line {first_invalid}. Set `encoding` for this source "
                    "(such as cp1251, cp1252 or gb18030), or convert the file."
                )
            yield from lines


def read_lines(path: Path, encoding: str | None = None, name: str | None = None) -> Iterator[str]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise IsomtError(f"{path}: {error.strerror}") from None
    with file:
        yield from stream_lines(file, name or str(path), encoding)


def repair(sentence: str, tally: Tally) -> str:
    """White space of any kind becomes a space, and other control characters go."""

    def replacement(match: re.Match[str]) -> str:
        is_space = match[0] in _SPACE_LIKE
        tally.repaired["tab_or_line_break" if is_space else "control_character"] += 1
        return " " if is_space else ""

    return _NEEDS_REPAIR.sub(replacement, sentence).strip()
