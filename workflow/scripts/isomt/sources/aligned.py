"""Two files with one sentence a line."""

from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode
from typing import Annotated

from pydantic import AfterValidator, Field

from isomt.downloads.addresses import shown
from isomt.errors import IsomtError
from isomt.jobs.findings import warn
from isomt.sections import File
from isomt.sources import Format
from isomt.specs import Reading
from isomt.text.alignment import aligned_rows
from isomt.text.cells import ROWS_TO_INSPECT
from isomt.text.disguises import plain_lines
from isomt.text.lines import TOO_LONG, TextFile
from isomt.text.rows import Row
from isomt.text.sides import why_no_text

_MOSTLY = 0.7


def _differ(files: list[File]) -> list[File]:
    if files[0] == files[1]:
        raise IsomtError(f"files names {shown(files[0].at)} for both languages")
    return files


def _column(lines: Iterator[str], column: int, width: int) -> Iterator[str]:
    """A line of another width has no sure place for its sentence, and so has none."""
    for line in lines:
        cells = line.split("\t", width - 1)
        yield cells[column - 1] if len(cells) == width else line if line == TOO_LONG else ""


def _sentences(text: TextFile, column: int) -> Iterator[str]:
    """Column 0 is the whole line."""
    lines = plain_lines(text)
    start = list(islice(lines, ROWS_TO_INSPECT))
    rows = [line.split("\t") for line in start if line.strip()]
    if column:
        width = mode(map(len, rows or [[]]))
        if column > width:
            raise IsomtError(f"{text.name} has no column {column}; see `columns`.")
        return _column(chain(start, lines), column, width)
    split = [row for row in rows if len(row) > 1 and row[0].strip() and row[1].strip()]
    if len(split) > max(1, _MOSTLY * len(rows)):
        fault = (
            f"has tabs in most lines, as in {start[0]!r:.60}. If each file is a table, "
            "say which column holds its sentences: `columns: [2, 2]` in a config, or --columns 2 2."
        )
        if any(why_no_text([row[end].strip() for row in split[1:]]) for end in (0, -1)):
            raise IsomtError(f"{text.name} {fault}")
        warn(text.name, f"it {fault}")
    return chain(start, lines)


class AlignedFiles(Format):
    name = "files"
    description = (
        "Two text files that are aligned line by line, with the source language's file first."
    )
    value_type = Annotated[list[File], Field(min_length=2, max_length=2), AfterValidator(_differ)]
    options = ("archive", "encoding", "columns")

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        names = [text.name for text in texts]
        columns = reading.columns or [0, 0]
        return aligned_rows(list(map(_sentences, texts, columns)), names, reading.languages)

    @property
    def texts(self) -> list[File]:
        return list(self.value)
