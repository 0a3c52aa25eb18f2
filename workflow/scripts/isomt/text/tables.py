"""A table's rows: the header is its first row of several cells, and a row has its width."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from isomt.errors import IsomtError
from isomt.jobs.findings import warn
from isomt.specs import Reading
from isomt.text.cells import ROWS_TO_INSPECT, Record
from isomt.text.headers import Header
from isomt.text.lines import TOO_LONG
from isomt.text.row_labels import RowLabels
from isomt.text.rows import Row, Sides, Skipped

_SENTENCE_ENDS = tuple(".?!。？！؟।")


@dataclass(frozen=True)
class _Shape:
    columns: list[int]
    fewest_cells: int
    most_cells: int
    header: Record | None = None


def _usual(counts: Iterable[int]) -> int:
    """On a tie the larger, since a line break makes two short rows of one."""
    return max(Counter(counts).items(), key=lambda item: item[::-1], default=(2, 0))[0]


def _header_among(rows: list[Record], reading: Reading) -> tuple[int, Header] | None:
    """A title narrower than the table may stand above it."""
    width = _usual(row.width for row in rows)
    first_full = next((index for index, row in enumerate(rows) if row.width >= width), 0)
    for index in range(min(first_full + 1, len(rows))):
        below = [row.cells for row in rows[index + 1 :] if len(row.cells) >= width]
        header = Header(rows[index].cells, below, reading.languages)
        if header.is_one:
            return index, header
    return None


def _warn_of_late_header(rows: list[Record], reading: Reading, name: str) -> None:
    codes = {language.code for language in reading.languages}
    for row in rows[1:4]:
        if codes <= {cell.strip().lower() for cell in row.cells}:
            warn(
                f"{name}, line {row.line}",
                "it looks like a header, but is read as a pair: only the first row of several "
                "cells can be one. Remove the rows above it.",
            )


def _find_shape(start: list[Record], reading: Reading, name: str) -> _Shape:
    rows = [record for record in start if record.width > 1]
    if not rows and any(record.width for record in start):
        raise IsomtError(
            f"{name} has one column only. Give tab-separated text as `tsv`, commas or semicolons "
            "as `csv`, and two aligned files as `files`."
        )
    columns = [column - 1 for column in reading.columns or []]
    title, width, body = None, _usual(row.width for row in rows), rows
    if found := _header_among(rows, reading):
        index, header = found
        title, rows, body = rows[index], rows[index:], rows[index + 1 :]
        width = max(width, title.width)
        columns = columns or header.sides(f"{name}, line {title.line}") or []
    else:
        _warn_of_late_header(rows, reading, name)
    if not columns and width > 2:
        tags = " and ".join(language.tag for language in reading.languages)
        raise IsomtError(
            f"{name} has more than two columns, and no header names both {tags}. Check the pair, "
            "or say which hold the source and the target: `columns: [1, 2]` in a config, or "
            "--columns 1 2."
        )
    columns = columns or [0, 1]
    in_use = max((row.width for row in body), default=2)  # a row may leave out unused ones
    most = max(width, max(columns) + 1)
    return _Shape(columns, min(_usual(len(row.cells) for row in rows), in_use, most), most, title)


def _ends(sentence: str) -> bool:
    return sentence.rstrip().endswith(_SENTENCE_ENDS)


def _goes_on_in(row: Sides, cells: list[str], below: list[str]) -> bool:
    """A line break in the last cell leaves a row of full width, whose sentence has no end."""
    if len(below) != 1 or len(cells) < 2 or cells[-1] not in (row.source, row.target):
        return False
    return _ends(row.source) != _ends(row.target) and not _ends(cells[-1]) and _ends(below[0])


def _is_start_of(piece: str, cells: list[str], shape: _Shape) -> bool:
    """One in the first cell leaves a row of full width, which starts in mid-sentence."""
    is_unfinished = piece[:1].isupper() and not _ends(piece)
    return is_unfinished and 0 in shape.columns and cells[0][:1].islower()


def _odd_row(record: Record, shape: _Shape) -> Row:
    cells, line = record.cells, record.line
    if shape.header and (line <= shape.header.line or cells == shape.header.cells):
        return Skipped(line, "header")
    if cells == [TOO_LONG]:
        return Skipped(line, "too_long")
    if record.width > shape.most_cells:
        return Skipped(line, "extra_columns")
    if record.width and len(cells) < shape.fewest_cells and shape.fewest_cells > 2:
        return Skipped(line, "missing_columns")
    padded = cells + [""] * shape.most_cells
    return Sides(line, *(padded[column] for column in shape.columns))


def table_rows(records: Iterator[Record], reading: Reading, name: str) -> Iterator[Row]:
    start = list(islice(records, ROWS_TO_INSPECT))
    shape = _find_shape(start, reading, name)
    (source, target), header = shape.columns, shape.header or Record(0, [])
    usual = max(shape.fewest_cells, source + 1, target + 1)
    below = [record.cells for record in start if record.line > header.line]
    labels = RowLabels(header.cells, below, shape.columns, reading)
    held: Row | None = None  # until the next row shows that it is whole
    above = replace(header, cells=[])
    for record in chain(start, records):
        cells = record.cells
        row: Row
        if usual == len(cells) and record.line > header.line and cells != header.cells:
            row = Sides(record.line, cells[source], cells[target])
            if len(above.cells) == 1 and _is_start_of(above.cells[0], cells, shape):
                row = Skipped(record.line, "broken_row")
        else:
            row = _odd_row(record, shape)
            if isinstance(held, Sides) and _goes_on_in(held, above.cells, cells):
                held = Skipped(held.line, "broken_row")
        if labels.columns and isinstance(row, Sides):
            row = labels.chosen(row, tuple("".join(cells[at : at + 1]) for at in labels.columns))
        if held:
            yield held
        held, above = row, record
    if held:
        yield held
    labels.require_a_chosen_row(name)
