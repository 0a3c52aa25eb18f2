"""A file's lines. One that is invalid or too long is marked, so that no other loses its place."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import chardet

from isomt.errors import IsomtError
from isomt.text.compression import blaming_damage_on, decompressed, open_bytes

MAX_LINE_BYTES = 1 << 20
_OPENING_BYTES = 1 << 18
_BLOCK_CHARACTERS = MAX_LINE_BYTES // 4  # of up to four bytes, so no line within one is too long
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")

# Lone surrogates cannot come out of valid text, so they can mark what went wrong in a line.
INVALID = "\udc80"
TOO_LONG = "\udc81"
codecs.register_error("isomt-mark", lambda error: (INVALID, error.end))


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str  # for messages; an archive's member lies elsewhere under a name of ours
    encoding: str | None = None

    def lines(self) -> Iterator[str]:
        with open_bytes(self.path) as file:
            yield from stream_lines(file, self.name, self.encoding)


def known_encoding(name: str | None) -> str | None:
    try:
        return name and codecs.lookup(name).name
    except LookupError:
        raise IsomtError(f"unknown encoding '{name}'; try cp1251, cp1252 or gb18030") from None


def _encoding_of(opening: bytes, stated: str | None) -> str:
    found = chardet.detect(
        opening, include_encodings=_UNICODE, no_match_encoding="utf-8", compat_names=False
    )["encoding"]
    if found and found != "utf-8":
        return found
    # Without a mark and without spaces, as in Thai, UTF-16 shows in its line ends alone.
    for wide in () if stated else ("utf-16-le", "utf-16-be"):
        if opening.decode(wide, "ignore").count("\n") > max(1, opening.count(b"\n") / 5):
            return wide
    return stated or "utf-8"


def _as_text(stream: Any, name: str, stated: str | None) -> IO[str]:
    buffered = io.BufferedReader(stream, _OPENING_BYTES)
    opening = buffered.peek()
    if opening.startswith(b"PK\x03\x04") or opening[257:262] == b"ustar":
        raise IsomtError(
            f"{name} is an archive or a spreadsheet, not text. Name it as `archive` and its "
            "members as `files`, or export it as CSV."
        )
    encoding = _encoding_of(opening, stated)
    # A stray CR that ended a line would shift the alignment, so only a file without LF has them.
    start = opening.decode(encoding, "ignore")
    cr_ends_lines = "\n" not in start and (start.count("\r") > 1 or start.endswith("\r"))
    return io.TextIOWrapper(buffered, encoding, "isomt-mark", None if cr_ends_lines else "\n")


def _line_batches(text: IO[str]) -> Iterator[list[str]]:
    while block := text.read(_BLOCK_CHARACTERS):
        rest = text.readline(MAX_LINE_BYTES + len("\r\n"))
        lines = (
            (block + rest).removesuffix("\n").removesuffix("\r").replace("\r\n", "\n").split("\n")
        )
        if len(lines[-1].encode(errors="replace")) > MAX_LINE_BYTES:
            lines[-1] = TOO_LONG
            while rest and not rest.endswith("\n"):
                rest = text.readline(_BLOCK_CHARACTERS)
        yield lines


def stream_lines(file: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    total = non_ascii = invalid = first_invalid = 0
    with blaming_damage_on(name):
        for lines in _line_batches(_as_text(decompressed(file), name, encoding)):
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
