"""One table as TSV, Markdown and LaTeX. Whatever the text holds, it stays text in each."""

import re
from dataclasses import dataclass, field

import pandas as pd

_ROWS_ON_A_PAGE = 40
_WORDS_IN_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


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

    def text(self, row: int, column: Column) -> str:
        value = self.frame.at[row, column.key]
        if pd.isna(value):
            return ""
        if column.format is None:
            return str(value)
        ends = [self.frame.get(f"{column.key}_{end}", {}).get(row) for end in ("low", "high")]
        text = format(value, column.format)
        if any(map(pd.isna, ends)):
            return text
        return f"{text} [{', '.join(format(end, column.format) for end in ends)}]"

    def cells(self, row: int) -> list[tuple[str, bool]]:
        return [(self.text(row, column), (row, column.key) in self.bold) for column in self.columns]

    def starts_block(self, row: int) -> bool:
        keys = self.frame[list(self.blocks_by)]
        return row > 0 and not keys.loc[row].equals(keys.loc[row - 1])

    @property
    def rows(self) -> range:
        return range(len(self.frame))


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


def as_tsv(frame: pd.DataFrame) -> str:
    return str(frame.to_csv(sep="\t", index=False, lineterminator="\n"))


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*|<>&]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[]))", r"\\\1", text)


def as_markdown(table: Table) -> str:
    rows = [[_markdown(column.header) for column in table.columns]]
    for row in table.rows:
        cells = table.cells(row)
        rows.append([f"**{_markdown(text)}**" if bold else _markdown(text) for text, bold in cells])
    padded = []
    for column, (header, *texts) in zip(table.columns, zip(*rows, strict=True), strict=True):
        width = max(3, len(header), *map(len, texts))
        pad, rule = (
            (str.rjust, ":".rjust(width, "-")) if column.format else (str.ljust, "-" * width)
        )
        padded.append([pad(text, width) for text in (header, rule, *texts)])
    lines = (f"| {' | '.join(line)} |\n" for line in zip(*padded, strict=True))
    return f"{_markdown(table.caption)}\n\n{''.join(lines)}"


def _latex(text: str) -> str:
    escaped = re.sub(
        r"[\\~^<>|&%$#_{}]", lambda mark: _WORDS_IN_LATEX.get(mark[0], rf"\{mark[0]}"), text
    )
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", escaped).replace("--", "-{}-")


def as_latex(table: Table, name: str) -> str:
    lines = [
        r"\toprule",
        " & ".join(_latex(column.header) for column in table.columns) + r" \\",
        r"\midrule",
    ]
    for row in table.rows:
        lines += [r"\midrule"] * table.starts_block(row)
        cells = (
            rf"\textbf{{{_latex(text)}}}" if bold else _latex(text)
            for text, bold in table.cells(row)
        )
        lines.append(" & ".join(cells) + r" \\")
    lines.append(r"\bottomrule")
    alignment = "".join("r" if column.format else "l" for column in table.columns)
    caption = rf"\caption{{{_latex(table.caption)}}}\label{{tab:{name}}}"
    size = r"\small" if len(as_markdown(table).splitlines()[-1]) < 110 else r"\scriptsize"
    size += r"\setlength{\tabcolsep}{3pt}"
    if len(table.frame) > _ROWS_ON_A_PAGE:
        lines.insert(3, r"\endhead")
        start = [r"% Needs \usepackage{booktabs,longtable}", "{" + size]
        lines = [
            *start,
            rf"\begin{{longtable}}{{{alignment}}}",
            *lines,
            caption,
            r"\end{longtable}}",
        ]
    else:
        start = [r"% Needs \usepackage{booktabs}", r"\begin{table*}", r"\centering" + size]
        lines = [*start, rf"\begin{{tabular}}{{{alignment}}}", *lines, r"\end{tabular}"]
        lines += [caption, r"\end{table*}"]
    return "\n".join(lines) + "\n"
