"""A file's lines. One that is invalid or too long is marked, so that no other loses its place."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from isomt.errors import IsomtError
from isomt.text.compression import blaming_damage_on, decompressed, open_bytes
from isomt.text.encodings import encoding_of, is_utf_8
from isomt.text.limits import MAX_COLUMNS, refuse_inflation, too_wide

MAX_LINE_BYTES = 1 << 20
_OPENING_BYTES = 1 << 18
_BLOCK_CHARACTERS = MAX_LINE_BYTES // 4  # of up to four bytes, so no line within one is too long
_NOT_TEXT = {
    rb"PK\x03\x04|.{257}ustar[\0 ]": "an archive or a spreadsheet. Unpack it, or name it as "
    "`archive` and its members as the files. Export a spreadsheet as CSV",
    rb"PAR1\x15": "a parquet file. Give it as `parquet`",
    rb"%PDF-\d": "a PDF file",
}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a]")
_UTF_16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_LFS_POINTER = b"version https://git-lfs."
SET_ENCODING = (
    "Set `encoding` for this source (such as cp1251, cp1252 or gb18030), or convert the file."
)

# Lone surrogates cannot come out of valid text, so they can mark what went wrong in a line.
INVALID = "\udc80"
TOO_LONG = "\udc81"
MARK_INVALID = "isomt-mark"
codecs.register_error(MARK_INVALID, lambda error: (INVALID, error.end))


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str  # for messages; an archive's member lies elsewhere under a name of ours
    encoding: str | None = None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        file: Any
        with open_bytes(self.path) as file:
            if file.peek().startswith(_LFS_POINTER):
                raise IsomtError(
                    f"{self.name} is a Git LFS pointer, not the file itself. Run `git lfs pull`."
                )
            yield file

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self._batches())

    def blocks(self) -> Iterator[str]:
        """For a format that need not have lines."""
        encoding, characters = self._encoding_in_force(), 0
        with self.open() as file, blaming_damage_on(self.name):
            text = _as_text(decompressed(file), self.name, encoding)
            while block := text.read(_BLOCK_CHARACTERS):
                characters += len(block)
                if file.seekable():
                    refuse_inflation(characters, 0, file.tell(), self.name)
                yield block

    def _batches(self) -> Iterator[list[str]]:
        encoding = self._encoding_in_force()
        with self.open() as file:
            yield from _checked_batches(file, self.name, encoding)

    def _encoding_in_force(self) -> str | None:
        return None if self.encoding and self._is_utf_8() else self.encoding

    def _is_utf_8(self) -> bool:
        """One `encoding` may stand for two files, and be meant for one of them."""
        if not self.path.is_file():  # a pipe can be read only once
            return False
        with self.open() as file, blaming_damage_on(self.name):
            stream = decompressed(file)
            return is_utf_8(iter(lambda: stream.readline(MAX_LINE_BYTES), b""))


def _ends_lines_with_cr(start: str) -> bool:
    """A stray CR that ended a line would shift the alignment, so they must be the rule."""
    feeds, returns = start.count("\n"), len(re.findall(r"\r(?![\r\n])", start))
    if not feeds:
        return returns > 1 or start.endswith("\r")
    return returns > 1 and feeds <= 1 + returns // 10


def with_opening(stream: Any, name: str) -> tuple[IO[bytes], bytes]:
    """The same stream, and its first bytes. Those of another kind of file are refused."""
    buffered = io.BufferedReader(stream, _OPENING_BYTES)
    opening = buffered.peek()
    for mark, kind in _NOT_TEXT.items():
        if re.match(mark, opening, re.DOTALL):
            raise IsomtError(f"{name} is not text but {kind}.")
    return buffered, opening


def _as_text(stream: Any, name: str, stated: str | None) -> IO[str]:
    buffered, opening = with_opening(stream, name)
    encoding = encoding_of(opening, stated)
    start = opening.decode(encoding, "ignore")
    lacks_its_mark = encoding == "utf-16" and not opening.startswith(_UTF_16_MARKS)
    if lacks_its_mark or len(_CONTROLS.findall(start[:4096])) > max(4, len(start[:4096]) / 5):
        raise IsomtError(
            f"{name} is binary, or UTF-16 without a byte-order mark. Set `encoding` for this "
            "source (utf-16-le or utf-16-be), or convert the file."
        )
    newline = None if _ends_lines_with_cr(start) else "\n"
    return io.TextIOWrapper(buffered, encoding, MARK_INVALID, newline)


def _may_hold_a_wide_line(block: str) -> bool:
    """Such a line covers a whole one of these stretches. It spares plain text a second pass."""
    step = MAX_COLUMNS // 2
    return any(block.find("\n", start, start + step) < 0 for start in range(0, len(block), step))


def _line_batches(text: IO[str], file: IO[bytes], name: str) -> Iterator[list[str]]:
    characters = lines_read = 0
    while block := text.read(_BLOCK_CHARACTERS):
        rest = text.readline(MAX_LINE_BYTES + len("\r\n"))
        whole = (block + rest).removesuffix("\n").removesuffix("\r")
        lines = (whole.replace("\r\n", "\n") if "\r" in whole else whole).split("\n")
        if len(lines[-1].encode(errors="replace")) > MAX_LINE_BYTES:
            lines[-1] = TOO_LONG
            while rest and not rest.endswith("\n"):
                rest = text.readline(_BLOCK_CHARACTERS)
        if _may_hold_a_wide_line(whole):
            for number, line in enumerate(lines, lines_read + 1):
                if len(line) >= MAX_COLUMNS and line.count("\t") >= MAX_COLUMNS:
                    raise too_wide(f"{name}, line {number}")
        characters, lines_read = characters + len(whole), lines_read + len(lines)
        if file.seekable():  # a pipe does not tell how much it gave
            refuse_inflation(characters, lines_read, file.tell(), name)
        yield lines


def _checked_batches(file: IO[bytes], name: str, encoding: str | None) -> Iterator[list[str]]:
    total = non_ascii = invalid = first_invalid = 0
    with blaming_damage_on(name):
        for lines in _line_batches(_as_text(decompressed(file), name, encoding), file, name):
            bad = [index for index, line in enumerate(lines) if INVALID in line]
            first_invalid = first_invalid or (total + bad[0] + 1 if bad else 0)
            total, invalid = total + len(lines), invalid + len(bad)
            non_ascii += len(lines) - sum(map(str.isascii, lines))
            if invalid > 0.02 * total and invalid > 0.5 * non_ascii:
                raise IsomtError(
                    f"{name} is not in {encoding or 'UTF-8'}: {invalid} of its first {total} lines "
                    f"are invalid, from line {first_invalid}. {SET_ENCODING}"
                )
            yield lines
