"""A table as LaTeX that fits a two-column ACL page, with booktabs alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain

from isomt.report.formats import Column, Table

_ONE_COLUMN, _TWO_COLUMNS = 218, 452  # points
_POINTS_ON_A_PAGE = 540  # for rows, beside a long caption
_COLUMN_GAP = 6
_NARROWEST_WRAPPED = 70
_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "†": r"\dag{}",
}
# In ems, with room to spare for Computer Modern at 7 points, which is wider than Times.
_WIDTHS = {r"[ .,:;'|!\[\]()iljft]": 0.37, r"[mwMW%+@-]": 0.92, r"[A-Z]": 0.83}
_USUAL_WIDTH = 0.58


def _escaped(text: str) -> str:
    escaped = re.sub(r"[\\~^<>|†&%$#_{}]", lambda mark: _WORDS.get(mark[0], rf"\{mark[0]}"), text)
    escaped = re.sub(r"(?<!\S)'(?=\w)", "`", escaped)
    escaped = re.sub(r"^[\[*]", r"{}\g<0>", escaped)  # or the line break before it would take it
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", escaped).replace("--", "-{}-")


def _breakable(text: str) -> str:
    """Paths and ids have no spaces to break at."""
    pieces = re.split(r"(?<=[/_.\\-])(?=[^\W\d])|(?<=\S{24})(?=\w\w\w\w\d)", text)
    return r"\allowbreak{}".join(map(_escaped, pieces))


@cache
def _ems(text: str) -> float:
    wider = (
        (width - _USUAL_WIDTH) * len(re.findall(letters, text))
        for letters, width in _WIDTHS.items()
    )
    return _USUAL_WIDTH * len(text) + sum(wider)


@dataclass(frozen=True)
class _Layout:
    table: Table
    size: int  # of the font
    stacks_headers: bool = False
    stacks_intervals: bool = False
    wrapped: float | None = None  # the most points that a column of text may take

    def header(self, column: Column) -> list[str]:
        return column.header.rsplit(" ", 1) if self.stacks_headers else [column.header]

    def cell(self, row: int, column: Column) -> list[str]:
        text = self.table.shown(row, column)
        return (
            text.replace(" [", "\n[").split("\n")
            if self.stacks_intervals and column.format
            else [text]
        )

    def natural_width(self, column: Column) -> float:
        lines = [line for row in self.table.rows for line in self.cell(row, column)]
        is_bold = any(key == column.key for _, key in self.table.bold)
        widest = max(map(_ems, lines), default=0) * (1.15 if is_bold else 1)
        return self.size * max(widest, *map(_ems, self.header(column)))

    @cached_property
    def wrapped_columns(self) -> list[Column]:
        of_text = (
            column for column in self.table.body_columns if self.wrapped and not column.format
        )
        return [column for column in of_text if self.natural_width(column) > (self.wrapped or 0)]

    @property
    def width(self) -> float:
        columns = self.table.body_columns
        rest = sum(
            self.natural_width(column) for column in columns if column not in self.wrapped_columns
        )
        gaps = _COLUMN_GAP * (len(columns) - 1)
        return rest + (self.wrapped or 0) * len(self.wrapped_columns) + gaps


def _fitted(table: Table) -> _Layout:
    """The first that fits, from the most to the least comfortable."""
    layouts = [_Layout(table, 9), _Layout(table, 9, stacks_headers=True)]
    layouts += [replace(layouts[1], wrapped=points) for points in range(380, 200, -10)]
    layouts += [_Layout(table, 8, True), _Layout(table, 7, True)]
    layouts += [_Layout(table, size, True, True) for size in (8, 7)]
    layouts += [
        replace(layouts[-1], wrapped=points) for points in range(200, _NARROWEST_WRAPPED, -10)
    ]
    return next((layout for layout in layouts if layout.width <= _TWO_COLUMNS), layouts[-1])


def _parts(table: Table) -> list[_Layout]:
    """A table that fits in no layout has its numbers halved, with each metric beside its kin."""
    numbers = [column for column in table.body_columns if column.format]
    stems = [column.key.split("_")[0] for column in numbers]
    cuts = [index for index in range(1, len(stems)) if stems[index] != stems[index - 1]]
    if (layout := _fitted(table)).width <= _TWO_COLUMNS or not cuts:
        return [layout]
    cut = min(cuts, key=lambda index: abs(index - len(numbers) / 2))
    halves = (
        replace(table, columns=[column for column in table.columns if column not in left_out])
        for left_out in (numbers[cut:], numbers[:cut])
    )
    return [part for half in halves for part in _parts(half)]


def _stacked(lines: list[str], column: Column, anchor: str) -> str:
    if len(lines) == 1:
        return _escaped(lines[0])
    rows, side = r"\\".join(map(_escaped, lines)), "r" if column.format else "l"
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{rows}\end{{tabular}}"


def _cell(layout: _Layout, row: int, column: Column) -> tuple[str, float]:
    """With the lines that it takes."""
    lines = layout.cell(row, column)
    if layout.wrapped and column in layout.wrapped_columns:
        taken = layout.size * _ems(lines[0]) // layout.wrapped + 1
        return rf"\raggedright {_breakable(lines[0])}", taken
    text = _stacked(lines, column, "t")
    return rf"\textbf{{{text}}}" if (row, column.key) in layout.table.bold else text, len(lines)


def _heading(layout: _Layout, text: str, width: float) -> str:
    kind = f"p{{{width}pt}}" if layout.size * _ems(text) > width else "l"
    spanning = rf"\multicolumn{{{len(layout.table.body_columns)}}}{{@{{}}{kind}@{{}}}}"
    return rf"{spanning}{{\emph{{{_escaped(text)}}}}} \\"


def _pages(layout: _Layout, width: float) -> list[list[str]]:
    """The rows of each float. A block that goes on in the next has its heading there again."""
    table, line_height, left = layout.table, 1.2 * layout.size, 0.0
    end = r"\tabularnewline" if layout.wrapped_columns else r"\\"  # which \raggedright redefines
    pages: list[list[str]] = []
    for row in table.rows:
        cells, lines = zip(
            *(_cell(layout, row, column) for column in table.body_columns), strict=True
        )
        left -= line_height * (max(lines) + bool(table.heading(row))) + 5 * table.starts_block(row)
        if starts_page := left < 0:
            pages.append([])
            left = _POINTS_ON_A_PAGE - line_height * max(lines)
        if starts_page or table.starts_block(row):
            pages[-1].append(r"\midrule")
        if heading := table.heading(row, again=starts_page):
            pages[-1].append(_heading(layout, heading, width))
        pages[-1].append(f"{' & '.join(cells)} {end}")
    return pages or [[]]


def _floats(layout: _Layout) -> Iterator[tuple[str, list[str]]]:
    """Each one's environment, and its lines before the caption."""
    is_narrow, columns = layout.width <= _ONE_COLUMN, layout.table.body_columns
    wrapped = dict.fromkeys(layout.wrapped_columns, f"p{{{layout.wrapped}pt}}")
    alignment = "".join(wrapped.get(column, "r" if column.format else "l") for column in columns)
    header = " & ".join(_stacked(layout.header(column), column, "b") for column in columns)
    font = rf"\fontsize{{{layout.size}}}{{{1.2 * layout.size:.1f}}}\selectfont"
    opening = [
        rf"\centering{font}\setlength{{\tabcolsep}}{{{_COLUMN_GAP / 2:g}pt}}",
        rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}",
        r"\toprule",
        rf"{header} \\",
    ]
    for rows in _pages(layout, _ONE_COLUMN if is_narrow else _TWO_COLUMNS):
        yield (
            "table" if is_narrow else "table*",
            [*opening, *rows, r"\bottomrule", r"\end{tabular}"],
        )


def as_latex(table: Table, name: str) -> str:
    lines = [r"% Needs \usepackage{booktabs}"]
    caption = rf"\caption{{{_escaped(table.caption)}}}\label{{tab:{name}}}"
    for kind, body in chain(*map(_floats, _parts(table))):
        lines += [rf"\begin{{{kind}}}[tp]", *body, caption, rf"\end{{{kind}}}"]
        caption = rf"\caption{{Table~\ref{{tab:{name}}}, continued.}}"
    return "\n".join(lines) + "\n"
