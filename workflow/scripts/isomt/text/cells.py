"""Splitting the lines of a TSV or CSV file into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from statistics import multimode
from typing import Any

from isomt.errors import IsomtError
from isomt.jobs.findings import warn
from isomt.text.limits import MAX_COLUMNS, too_wide
from isomt.text.lines import MAX_LINE_BYTES

ROWS_TO_INSPECT = 50
_SPREADSHEET_QUOTING = re.compile(r'"[^"]*(?:""[^"]*)+"')
_AS_CSV = (
    "In TSV quotes are text: if a spreadsheet wrote this file, list it as `csv` or name it *.csv."
)


@dataclass(slots=True)
class Record:
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """Up to the last cell that is not blank."""
        backwards = self.cells[::-1]  # without a loop in Python, since thousands may be blank
        last = next(filter(str.strip, backwards), None)
        return 0 if last is None else len(backwards) - backwards.index(last)


def _csv_reader(lines: Iterable[str], delimiter: str, strict: bool) -> Any:
    ended = (line.replace("\r", "\v") + "\n" for line in lines)  # a lone CR must not end a row
    return csv.reader(ended, delimiter=delimiter, strict=strict, skipinitialspace=True)


def _likeliest_delimiter(start: list[str]) -> str:
    ends = accumulate(len(line) + 1 for line in start)
    lines = start[: max(1, sum(end <= MAX_LINE_BYTES for end in ends))]

    def evenly_split_rows(delimiter: str) -> int:
        rows = _csv_reader(lines, delimiter, strict=False)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    # On a tie the rarer mark wins: both sides of a sentence may well hold a comma.
    return max("\t;|,", key=evenly_split_rows)


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    """Each of a record's lines would be a row by itself. In prose, a space follows a comma."""
    mark = re.escape(delimiter) + ("" if delimiter == "\t" else "(?! )")
    lines = delimiter.join(cell.lstrip(" ") for cell in cells).split("\n")
    filled = [line for line in lines if line.strip()]
    counts = {len(re.findall(mark, line)) for line in filled}
    return len(filled) > 1 and len(counts) == 1 and min(counts) >= max(1, len(cells) - 1)


def csv_records(lines: Iterator[str], name: str) -> Iterator[Record]:
    csv.field_size_limit(MAX_LINE_BYTES)
    start = list(islice(lines, ROWS_TO_INSPECT))
    if start and (stated := re.fullmatch(r"sep=(.)", start[0], re.IGNORECASE)):
        delimiter, start[0] = stated[1], ""
    else:
        delimiter = _likeliest_delimiter(start)
    rows, line = _csv_reader(chain(start, lines), delimiter, strict=True), 1
    try:
        for cells in rows:
            if len(cells) > MAX_COLUMNS:
                raise too_wide(f"{name}, line {line}")
            if rows.line_num > line and _swallows_rows(cells, delimiter):
                raise IsomtError(
                    f"{name}, line {line}: a quote mark opens here and swallows the rows up to "
                    f"line {rows.line_num}. Quote that cell, with the mark doubled; in a TSV file "
                    "quotes are plain text."
                )
            yield Record(line, cells)
            line = rows.line_num + 1
    except csv.Error as error:
        raise IsomtError(
            f"{name}, line {line}: broken CSV quoting ({error}). A cell with a quote mark must "
            "be quoted, with the mark doubled; in a TSV file quotes are plain text."
        ) from None


class _SpreadsheetQuoting:
    """In TSV quotes are text, but a spreadsheet quotes a cell that has a quote or a line break."""

    def __init__(self, name: str, width: int) -> None:
        self._name, self._width, self._has_warned = name, width, False
        self._opened_at = self._opened_in = 0  # a line, and a column

    def see(self, line: int, cells: list[str]) -> None:
        first, last = cells[0], cells[-1]
        closes = first.endswith('"') and first.count('"') % 2 == 1
        is_near = self._opened_at and line - self._opened_at < ROWS_TO_INSPECT
        cells_so_far = self._opened_in + len(cells) - 1
        if closes and is_near and cells_so_far <= max(2, self._width):
            raise IsomtError(
                f"{self._name}, line {self._opened_at}: a quoted cell runs on to line {line}, as "
                f"spreadsheets write them. {_AS_CSV}"
            )
        opens = last.startswith('"') and last.count('"') % 2 == 1
        if opens or len(cells) > 1:
            self._opened_at, self._opened_in = line if opens else 0, len(cells)
        if not self._has_warned and any(map(_SPREADSHEET_QUOTING.fullmatch, cells)):
            self._has_warned = True
            warn(f"{self._name}, line {line}", f"a cell looks quoted. {_AS_CSV}")

    @property
    def is_open(self) -> bool:
        return bool(self._opened_at)


def tsv_records(lines: Iterator[str], name: str) -> Iterator[Record]:
    start = list(islice(lines, ROWS_TO_INSPECT))
    widths = [1 + line.count("\t") for line in start if "\t" in line]
    quoting = _SpreadsheetQuoting(name, max(multimode(widths), default=2))
    is_open = False
    for number, line in enumerate(chain(start, lines), 1):
        cells = line.split("\t")
        if is_open or '"' in line:
            quoting.see(number, cells)
            is_open = quoting.is_open
        yield Record(number, cells)
