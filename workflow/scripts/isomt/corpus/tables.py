"""Finding the two languages in a TSV or CSV file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from isomt.corpus.lines import MAX_LINE_BYTES, TOO_LONG
from isomt.errors import IsomtError
from isomt.job import say
from isomt.specs import Language, Reading

# A line's number, then its two sides, or the reason that it has none.
Row = tuple[int, str, str] | tuple[int, str]
_Cells = tuple[int, list[str]]

_ROWS_TO_INSPECT = 50
_SPREADSHEET_QUOTING = re.compile(r'"[^"]*(?:""[^"]*)+"')
_ROLE_NAMES = (("source", "src"), ("target", "tgt", "trg", "translation", "reference"))


def names_language(cell: str, language: Language) -> bool:
    """True for `ru`, `RU`, `ru-RU`, `rus_Cyrl`, `Russian` and `Russian (ru)`."""
    word = re.sub(r"\s*\(.*\)$", "", cell.strip().strip('"').lower())
    return word in language.names or re.sub(r"([-_]([a-z]{4}|[a-z]{2}))+$", "", word) in [
        name for name in language.names if len(name) <= 3
    ]


def _header_columns(cells: list[str], languages: list[Language], where: str) -> list[int] | None:
    plain = [cell.strip().strip('"').lower() for cell in cells]
    columns = []
    for language in languages:
        found = [index for index, cell in enumerate(cells) if names_language(cell, language)]
        exact = [i for i in found if plain[i].replace("-", "_") == language.tag.lower()]
        columns.append(exact if len(found) > 1 and exact else found)
    if not all(columns):
        columns = [[i for i, cell in enumerate(plain) if cell in names] for names in _ROLE_NAMES]
    if not all(columns):
        return None
    if len({*columns[0], *columns[1]}) != 2:
        raise IsomtError(f"{where}: the header names a language twice. Choose with `columns`.")
    return [found[0] for found in columns]


def _refuse_header_of_other_pair(cells: list[str], languages: list[Language], where: str) -> None:
    codes = [cell.strip().lower() for cell in cells]
    missing = [language.tag for language in languages if language.code not in codes]
    if len(missing) == 1 and len(codes) > 1 and all(re.fullmatch("[a-z]{2}", c) for c in codes):
        raise IsomtError(
            f"{where}: the header ({', '.join(cells)}) has no column for '{missing[0]}'. "
            "Check the pair and the file, or choose with `columns`."
        )


def _csv_cells(lines: Iterable[str], name: str) -> Iterator[_Cells]:
    lines = iter(lines)
    start = list(islice(lines, _ROWS_TO_INSPECT))
    stated = re.fullmatch(r"sep=(.)", start[0], re.IGNORECASE) if start else None
    if stated:
        start[0] = ""
    csv.field_size_limit(MAX_LINE_BYTES)

    def parse(text: Iterable[str], delimiter: str, strict: bool) -> "csv._reader":  # type: ignore[name-defined]
        ended = (line.replace("\r", "\v") + "\n" for line in text)  # a lone CR must not end a row
        return csv.reader(ended, delimiter=delimiter, strict=strict, skipinitialspace=True)

    def evenly_split_rows(delimiter: str) -> int:
        widths = Counter(len(row) for row in parse(start, delimiter, strict=False) if len(row) > 1)
        return max(widths.values(), default=0)

    # On a tie the rarer mark wins: both sides of a sentence may well hold a comma.
    rows = parse(
        chain(start, lines), stated[1] if stated else max("\t;|,", key=evenly_split_rows), True
    )
    number = 1
    try:
        for cells in rows:
            yield number, [cell.replace("\n", "\v") for cell in cells]
            number = rows.line_num + 1
    except csv.Error as error:
        raise IsomtError(
            f"{name}, line {number}: broken CSV quoting ({error}). A cell with a quote mark must "
            "be quoted, with the mark doubled; in a TSV file quotes are plain text."
        ) from None


def _tsv_cells(lines: Iterable[str], name: str) -> Iterator[_Cells]:
    warned = False
    for number, line in enumerate(lines, 1):
        cells = line.split("\t")
        if not warned and '""' in line and any(map(_SPREADSHEET_QUOTING.fullmatch, cells)):
            warned = True
            say(
                f"Warning: {name}, line {number}: a cell looks quoted, but in TSV quotes are "
                "text. If a spreadsheet wrote this file, save it as CSV, or list it as `csv`."
            )
        yield number, cells


def _cells(lines: Iterator[str], reading: Reading, name: str) -> Iterator[_Cells]:
    start = list(islice(lines, 1))
    first = start[0].split("\t") if start else []
    # Quotes in a TSV file are text, unless its writer quoted even the header.
    quoted = all(re.fullmatch('"[^"]*"', cell) for cell in first)
    if reading.layout == "csv" or (quoted and _header_columns(first, reading.languages, name)):
        return _csv_cells(chain(start, lines), name)
    return _tsv_cells(chain(start, lines), name)


def _width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)


@dataclass(frozen=True)
class _Shape:
    columns: list[int]
    width: int
    last_title_line: int
    header: list[str] | None = None


def _find_header(rows: list[_Cells], reading: Reading, name: str) -> _Shape | None:
    # A title may stand above the header, but further down "English" is just a word.
    for number, cells in rows[:4]:
        where = f"{name}, line {number}"
        chosen = [column - 1 for column in reading.columns or []]
        named = [cell for index, cell in enumerate(cells) if index in chosen or not chosen]
        if found := _header_columns(named, reading.languages, where):
            return _Shape(chosen or found, _width(cells), number, cells)
        if not chosen:
            _refuse_header_of_other_pair(cells, reading.languages, where)
    return None


def _find_shape(start: list[_Cells], reading: Reading, name: str) -> _Shape:
    several = [(number, cells) for number, cells in start if _width(cells) > 1]
    if not several and any(_width(cells) for _, cells in start):
        raise IsomtError(
            f"{name} has one column only. Give tab-separated text as `tsv`, commas or semicolons "
            "as `csv`, and two aligned files as `files`."
        )
    if shape := _find_header(several, reading, name):
        return shape
    columns = reading.columns or [1, 2]
    usual = Counter(_width(cells) for _, cells in several).most_common(1)
    width = max(columns + [width for width, _ in usual])
    if width > 2 and not reading.columns:
        raise IsomtError(
            f"{name} has more than two columns, and no header names both "
            f"{' and '.join(it.tag for it in reading.languages)}. Check the pair, or say which "
            "hold the source and the target: `columns: [1, 2]` in a config, or --columns 1 2."
        )
    return _Shape([column - 1 for column in columns], width, last_title_line=0)


def table_rows(lines: Iterable[str], reading: Reading, name: str) -> Iterator[Row]:
    rows = _cells(iter(lines), reading, name)
    start = list(islice(rows, _ROWS_TO_INSPECT))
    shape = _find_shape(start, reading, name)
    source, target = shape.columns
    for number, cells in chain(start, rows):
        if number <= shape.last_title_line or cells == shape.header:
            yield number, "header"
        elif cells == [TOO_LONG]:
            yield number, TOO_LONG, TOO_LONG
        elif len(cells) > shape.width and _width(cells) > shape.width:
            yield number, "extra_columns"
        else:
            cells += [""] * (shape.width - len(cells))
            yield number, cells[source], cells[target]
