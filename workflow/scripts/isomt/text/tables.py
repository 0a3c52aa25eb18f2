"""Finding the two languages among a table's columns."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from isomt.errors import IsomtError
from isomt.specs import Language, Reading
from isomt.text.cells import ROWS_TO_INSPECT, Record
from isomt.text.lines import TOO_LONG
from isomt.text.rows import Row, Sides, Skipped, names_language

_ROLE_NAMES = (("source", "src"), ("target", "tgt", "trg", "translation", "reference"))


@dataclass(frozen=True)
class _Shape:
    columns: list[int]
    width: int
    last_title_line: int = 0
    header: list[str] | None = None


def _plain(cell: str) -> str:
    return cell.strip().strip('"').lower()


def _columns_of_language(cells: list[str], language: Language) -> list[int]:
    found = [column for column, cell in enumerate(cells) if names_language(cell, language)]
    tag = language.tag.lower()
    return [column for column in found if _plain(cells[column]).replace("-", "_") == tag] or found


def _columns_of_role(cells: list[str], names: tuple[str, ...]) -> list[int]:
    return [column for column, cell in enumerate(cells) if _plain(cell) in names]


def header_columns(cells: list[str], languages: list[Language], where: str) -> list[int] | None:
    """The source's and the target's, if these cells are a header."""
    sources, targets = (_columns_of_language(cells, language) for language in languages)
    if not (sources and targets):
        sources, targets = (_columns_of_role(cells, names) for names in _ROLE_NAMES)
    if not (sources and targets):
        return None
    if len({*sources, *targets}) != 2:
        raise IsomtError(f"{where}: the header names a language twice. Choose with `columns`.")
    return [sources[0], targets[0]]


def _refuse_header_of_other_pair(cells: list[str], languages: list[Language], where: str) -> None:
    codes = [cell.strip().lower() for cell in cells]
    missing = [language.tag for language in languages if language.code not in codes]
    are_codes = len(codes) > 1 and all(re.fullmatch("[a-z]{2}", code) for code in codes)
    if are_codes and len(missing) == 1:
        raise IsomtError(
            f"{where}: the header ({', '.join(cells)}) has no column for '{missing[0]}'. "
            "Check the pair and the file, or choose with `columns`."
        )


def _find_header(records: list[Record], reading: Reading, name: str) -> _Shape | None:
    chosen = [column - 1 for column in reading.columns or []]
    # A title may stand above the header, but further down "English" is just a word.
    for record in records[:4]:
        where = f"{name}, line {record.line}"
        named = [cell for column, cell in enumerate(record.cells) if column in chosen or not chosen]
        if found := header_columns(named, reading.languages, where):
            return _Shape(chosen or found, record.width, record.line, record.cells)
        if not chosen:
            _refuse_header_of_other_pair(record.cells, reading.languages, where)
    return None


def _find_shape(start: list[Record], reading: Reading, name: str) -> _Shape:
    split = [record for record in start if record.width > 1]
    if not split and any(record.width for record in start):
        raise IsomtError(
            f"{name} has one column only. Give tab-separated text as `tsv`, commas or semicolons "
            "as `csv`, and two aligned files as `files`."
        )
    if shape := _find_header(split, reading, name):
        return shape
    columns = reading.columns or [1, 2]
    usual = Counter(record.width for record in split).most_common(1)
    width = max(columns + [width for width, _ in usual])
    if width > 2 and not reading.columns:
        tags = " and ".join(language.tag for language in reading.languages)
        raise IsomtError(
            f"{name} has more than two columns, and no header names both {tags}. Check the pair, "
            "or say which hold the source and the target: `columns: [1, 2]` in a config, or "
            "--columns 1 2."
        )
    return _Shape([column - 1 for column in columns], width)


def table_rows(records: Iterator[Record], reading: Reading, name: str) -> Iterator[Row]:
    start = list(islice(records, ROWS_TO_INSPECT))
    shape = _find_shape(start, reading, name)
    source, target = shape.columns
    for record in chain(start, records):
        cells = record.cells
        if record.line <= shape.last_title_line or cells == shape.header:
            yield Skipped(record.line, "header")
        elif cells == [TOO_LONG]:
            yield Skipped(record.line, "too_long")
        elif len(cells) > shape.width and record.width > shape.width:
            yield Skipped(record.line, "extra_columns")
        else:
            cells += [""] * (shape.width - len(cells))
            yield Sides(record.line, cells[source], cells[target])
