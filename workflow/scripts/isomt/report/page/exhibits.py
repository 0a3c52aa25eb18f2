"""A table or figure as the page shows it: with a title, and with its files to take away."""

import base64
import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from isomt.inference.compared import Readings
from isomt.inference.comparisons import View
from isomt.inference.paper import published_scores
from isomt.report.formats import Column, Table
from isomt.report.labels import labelled
from isomt.report.results import evaluated_on
from isomt.report.views import Added, Needs, ViewKind, figure_kinds, table_kinds
from isomt.report.views.scores import scores_table, table_of_scores
from isomt.report.writing import files_of_table, table_of

_KEYS = ["experiment", "group", "pair", "system"]
_FORMATS = {
    "tex": ("LaTeX", "text/x-tex"),
    "md": ("Markdown", "text/markdown"),
    "tsv": ("TSV", "text/tab-separated-values"),
    "pdf": ("PDF", "application/pdf"),
    "png": ("PNG", "image/png"),
}
_ASKED_FOR = (
    Needs.VARIANTS,
    Needs.SWEEP,
    Needs.CONTROLS,
    Needs.STARTING_MODEL,
    Needs.COUNTERPARTS,
    Needs.CHECKPOINTS,
)
_MOST_PINNED_LETTERS = 22  # which leave a phone room for the numbers
_SCREEN_PIXELS = 0.66  # for each pixel of a PNG


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes

    @property
    def format(self) -> str:
        return _FORMATS[self.name.rpartition(".")[2]][0]

    @property
    def address(self) -> str:
        media_type = _FORMATS[self.name.rpartition(".")[2]][1]
        return f"data:{media_type};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Exhibit:
    view: View
    number: str  # such as "Table 2", if its name has one
    subject: str
    is_main: bool  # the config asks for it, or the paper has its kind. It is shown unfolded
    caption: str
    downloads: list[Download]
    table: Table | None = None
    paper: dict[tuple[int, str], str] = field(default_factory=dict)  # its values, by cell
    image: Download | None = None

    @property
    def title(self) -> str:
        return f"{self.number}. {self.subject}" if self.number else self.subject

    @property
    def width(self) -> int:
        """From the PNG's header."""
        assert self.image
        return int(int.from_bytes(self.image.content[16:20], "big") * _SCREEN_PIXELS)


def pinned_columns(table: Table) -> list[tuple[Column, int]]:
    """The labels that stay in sight while the numbers scroll, each with its longest text."""
    pinned: list[tuple[Column, int]] = []
    if any(column.format for column in table.body_columns):
        for column in takewhile(lambda column: not column.format, table.body_columns):
            texts = [column.header, *(table.text(row, column) for row in table.rows)]
            pinned.append((column, min(max(map(len, texts)), _MOST_PINNED_LETTERS)))
    return pinned


def width_in_letters(table: Table) -> int:
    """With every cell wrapped at its spaces. A phone and a printer choose the type's size by it."""
    pinned = pinned_columns(table)
    widths = [letters for _, letters in pinned]
    for column in table.body_columns[len(pinned) :]:
        words = re.split("[ -]", column.header)
        words += [word for row in table.rows for word in table.shown(row, column).split()]
        widths.append(min(max(map(len, words)), _MOST_PINNED_LETTERS))
    return sum(widths) + len(widths)


def _paper_values(view: View, table: Table) -> dict[tuple[int, str], str]:
    """The paper's value for each cell, where it has a table of this name with the same row."""
    published = published_scores(view.name)
    if view.kind != scores_table.name or table.frame.empty or not published:
        return {}
    paper = table_of_scores(published)
    paper_rows = {tuple(paper.frame.loc[row, _KEYS]): row for row in paper.rows}
    columns = [column for column in table.columns if column.format and column.key in paper.frame]
    values: dict[tuple[int, str], str] = {}
    for row in table.rows:
        if (key := tuple(table.frame.loc[row, _KEYS])) in paper_rows:
            values |= {(row, column.key): paper.text(paper_rows[key], column) for column in columns}
    return values


def _heading(view: View, kind: ViewKind, others: list[View]) -> tuple[str, str, bool]:
    """Its number, its subject, and whether it is a main one. Two of a kind are told apart."""
    numbered = re.fullmatch(r"(table|figure)[_-]?(\d+[a-z]?)", view.name, re.IGNORECASE)
    subject = kind.title
    if sum(other.kind == view.kind for other in others) > 1:
        names = ", ".join(labelled(shown.experiment, view.labels) for shown in view.evaluated)
        corpus, split = view.evaluated[0].dev, view.evaluated[0].split
        subject += f": {names}"
        experiments = [shown.experiment for shown in view.evaluated]
        alike = (other for other in others if other.kind == view.kind and other is not view)
        if any([shown.experiment for shown in other.evaluated] == experiments for other in alike):
            subject += f", on the {split} set of {view.corpus_labels.get(corpus, corpus)}"
    is_listed = view.name not in (f"table_{kind.name}", f"figure_{kind.name}")
    number = f"{numbered[1].title()} {numbered[2]}" if numbered else ""
    return number, subject, is_listed or kind.added is not Added.ALWAYS or kind.needs in _ASKED_FOR


def table_exhibit(
    view: View, tables: list[View], readings: Readings, beside_the_paper: bool
) -> Exhibit:
    table = table_of(view, readings)
    files = files_of_table(table, view.name)
    downloads = [Download(f"{view.name}.{suffix}", text.encode()) for suffix, text in files.items()]
    paper = _paper_values(view, table) if beside_the_paper else {}
    heading = _heading(view, table_kinds()[view.kind], tables)
    return Exhibit(view, *heading, table.caption, downloads, table, paper)


def figure_exhibit(view: View, figures: list[View], png: Path, *further: Path) -> Exhibit:
    kind = figure_kinds()[view.kind]
    shows_an_evaluation = bool(set(kind.reads) - {"history"})
    caption = f"{kind.caption} {evaluated_on(view)}" if shows_an_evaluation else kind.caption
    image, *downloads = (Download(path.name, path.read_bytes()) for path in (png, *further))
    return Exhibit(view, *_heading(view, kind, figures), caption, downloads, image=image)
