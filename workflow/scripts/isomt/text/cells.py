"""Splitting the lines of a TSV or CSV file into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from isomt.errors import IsomtError
from isomt.messages import say
from isomt.text.lines import MAX_LINE_BYTES

ROWS_TO_INSPECT = 50
_SPREADSHEET_QUOTING = re.compile(r'"[^"]*(?:""[^"]*)+"')


@dataclass(slots=True)
class Record:
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """Up to the last cell that is not blank."""
        return max((count for count, cell in enumerate(self.cells, 1) if cell.strip()), default=0)


def _csv_reader(lines: Iterable[str], delimiter: str, strict: bool) -> Any:
    ended = (line.replace("\r", "\v") + "\n" for line in lines)  # a lone CR must not end a row
    return csv.reader(ended, delimiter=delimiter, strict=strict, skipinitialspace=True)


def _likeliest_delimiter(lines: list[str]) -> str:
    def evenly_split_rows(delimiter: str) -> int:
        rows = _csv_reader(lines, delimiter, strict=False)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    # On a tie the rarer mark wins: both sides of a sentence may well hold a comma.
    return max("\t;|,", key=evenly_split_rows)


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
            yield Record(line, cells)
            line = rows.line_num + 1
    except csv.Error as error:
        raise IsomtError(
            f"{name}, line {line}: broken CSV quoting ({error}). A cell with a quote mark must "
            "be quoted, with the mark doubled; in a TSV file quotes are plain text."
        ) from None


def tsv_records(lines: Iterator[str], name: str) -> Iterator[Record]:
    warned = False
    for number, line in enumerate(lines, 1):
        cells = line.split("\t")
        if not warned and '""' in line and any(map(_SPREADSHEET_QUOTING.fullmatch, cells)):
            warned = True
            say(
                f"Warning: {name}, line {number}: a cell looks quoted, but in TSV quotes are "
                "text. If a spreadsheet wrote this file, save it as CSV, or list it as `csv`."
            )
        yield Record(number, cells)
