"""A table, and its TSV and Markdown. Whatever the text holds, it stays text in each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd
from tabulate import tabulate

from isomt.report.labels import labelled
from isomt.specs import Metric

_HEADINGS = ("experiment", "group")


@dataclass(frozen=True)
class Column:
    key: str
    header: str
    format: str | None = None  # None for text. With KEY_low and KEY_high, an interval follows.


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[Column]
    frame: pd.DataFrame
    bold: set[tuple[int, str]] = field(default_factory=set)
    blocks_by: tuple[str, ...] = ("experiment", "group")
    row_formats: dict[int, str] = field(default_factory=dict)  # for columns with an interval
    labels: dict[str, str] = field(default_factory=dict)  # of experiments

    def text(self, row: int, column: Column) -> str:
        value = self.frame.at[row, column.key]
        if pd.isna(value):
            return ""
        if column.format is None:
            return labelled(str(value), self.labels) if column.key == "experiment" else str(value)
        form = column.format
        if row in self.row_formats and f"{column.key}_low" in self.frame:
            form = re.sub(r"\.\d+f", self.row_formats[row], form)
        ends = [self.frame.get(f"{column.key}_{end}", {}).get(row) for end in ("low", "high")]
        text = format(value, form)
        if any(map(pd.isna, ends)):
            return text
        return f"{text} [{', '.join(format(end, form) for end in ends)}]"

    def _repeats(self, row: int, keys: Iterable[str]) -> bool:
        return row > 0 and all(
            self.frame.at[row, key] == self.frame.at[row - 1, key] for key in keys
        )

    def starts_block(self, row: int) -> bool:
        return row > 0 and not self._repeats(row, self.blocks_by)

    def shown(self, row: int, column: Column) -> str:
        """What names a block stands in its first row alone."""
        names_block = column.key in self.blocks_by
        up_to_it = self.blocks_by[: self.blocks_by.index(column.key) + 1] if names_block else ()
        return "" if names_block and self._repeats(row, up_to_it) else self.text(row, column)

    @cached_property
    def heading_columns(self) -> list[Column]:
        """Where a row can span the table, these make one above their block."""
        return [
            column
            for column in self.columns
            if column.key in _HEADINGS and column.key in self.blocks_by
        ]

    @cached_property
    def body_columns(self) -> list[Column]:
        """Also without columns of numbers that are empty."""
        rest = (column for column in self.columns if column not in self.heading_columns)
        return [
            column for column in rest if not column.format or self.frame[column.key].notna().any()
        ]

    def heading(self, row: int, again: bool = False) -> str:
        if not again and self._repeats(row, (column.key for column in self.heading_columns)):
            return ""
        return ": ".join(self.text(row, column) for column in self.heading_columns)

    @property
    def rows(self) -> range:
        return range(len(self.frame))


def column_of(metric: Metric) -> Column:
    return Column(metric.name, metric.header or metric.name, metric.format)


def label_columns(*keys: str) -> list[Column]:
    return [Column(key, key) for key in keys]


def plain_table(
    caption: str, frame: pd.DataFrame, formats: dict[str, str] | None = None, block_columns: int = 1
) -> Table:
    """All of a frame's columns, under their own names."""
    formats = formats or {}
    frame = frame.astype(dict.fromkeys(formats, float)).reset_index(drop=True)
    columns = [Column(key, key.replace("_", " "), formats.get(key)) for key in frame]
    return Table(caption, columns, frame, blocks_by=tuple(frame.columns[:block_columns]))


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*|<>&]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[]))", r"\\\1", text)


def as_markdown(table: Table) -> str:
    def cell(row: int, column: Column) -> str:
        text = _markdown(table.shown(row, column))
        return f"**{text}**" if (row, column.key) in table.bold else text

    body = tabulate(
        [[cell(row, column) for column in table.columns] for row in table.rows],
        [_markdown(column.header) for column in table.columns],
        "pipe",
        colalign=["right" if column.format else "left" for column in table.columns if table.rows],
        disable_numparse=True,
    )
    return f"{_markdown(table.caption)}\n\n{body}\n"


def span(values: pd.Series, form: str = ",.0f") -> str:
    return " to ".join(dict.fromkeys(format(end, form) for end in (values.min(), values.max())))
