"""The look of all figures, at their size in a two-column ACL paper.

A colour has one meaning: blue is `bi`, orange is `multi`, black is a model's pairs pooled, and grey
is a difference or anything else. The first two are Okabe and Ito's, for colour-blind readers.
"""

import logging
import math
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isomt.jobs.imports import import_heavy
from isomt.report.fonts import use_fonts_with_the_letters
from isomt.report.labels import labelled
from isomt.storage.files import whole_file

ONE_COLUMN, TWO_COLUMNS, TALLEST = 3.03, 6.3, 8.4  # inches; the last leaves room for a caption
SMALLEST_TEXT = 7  # points
SYSTEM_COLOURS = {"bi": "#0072B2", "multi": "#E69F00", "start": "#009E73"}
OTHER_COLOURS = ("#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#5f5f5f")  # of models or languages
BLACK, GREY, LIGHT_GREY = "#000000", "#5f5f5f", "#c4c4c4"
# Full and hollow by turns, since so small a circle and square look alike.
MARKERS = [
    {"marker": shape, **({"markerfacecolor": "white"} if index % 2 else {})}
    for index, shape in enumerate("os^DvP<>ph")
]
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (4, 1.2, 1, 1.2)))

_LOWEST_PANEL = 0.9
_LETTERS_AN_INCH, _LETTERS_OF_A_KEY = 17, 6
_LEGEND_ROW = 0.13  # inches
_SETTINGS = {
    "font.size": SMALLEST_TEXT,
    "axes.titlesize": SMALLEST_TEXT,
    "axes.titlepad": 3,
    "axes.labelpad": 2,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.3,
    "lines.markeredgewidth": 0.7,
    "hatch.linewidth": 0.5,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a label may hold dollar signs
}


@cache
def matplotlib() -> Any:
    """With our look. Imported on first use, since the planner and the tables do without."""
    for talkative in ("fontTools", "matplotlib"):
        logging.getLogger(talkative).setLevel(logging.WARNING)
    library = import_heavy("matplotlib")
    library.use("agg")
    library.rcParams.update(_SETTINGS)
    for module in ("figure", "lines", "patches", "ticker"):
        import_heavy(f"matplotlib.{module}")
    return library


@dataclass(frozen=True)
class Drawing:
    figure: Any  # matplotlib's
    data: pd.DataFrame  # written beside it

    def finish(self, labels: Mapping[str, str]) -> None:
        """Give experiments their labels in the titles, and fit those to their panels."""
        panels = self.figure.axes
        columns = max((axes.get_gridspec().ncols for axes in panels), default=1)
        letters = int(_LETTERS_AN_INCH * self.figure.get_figwidth() / columns) - 6
        for axes in panels:
            first, *rest = axes.get_title().split(", ")
            title = ", ".join([labelled(first, labels), *rest])
            if len(title) > letters and rest:
                title = title.removesuffix(others := f", {', '.join(rest)}") + f"\n{others[2:]}"
            lines = (textwrap.fill(line, letters) for line in title.split("\n"))
            axes.set_title("\n".join(lines))
        use_fonts_with_the_letters(self.figure)

    def save(self, path: Path) -> None:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else {}
        with whole_file(path) as file:
            self.figure.savefig(file, format=path.suffix[1:], dpi=220, metadata=undated)
        self.figure.set_layout_engine("none")  # it is laid out now, which is most of the work


def colours_of(names: list[str]) -> dict[str, Any]:
    """For things that are neither bi nor multi. Many are shaded in their order."""
    if len(names) <= len(OTHER_COLOURS):
        return dict(zip(names, OTHER_COLOURS, strict=False))
    shades = matplotlib().colormaps["viridis"]
    return {name: shades(0.9 * place / len(names)) for place, name in enumerate(names)}


def new_figure(width: float, height: float) -> Any:
    figure = matplotlib().figure.Figure((width, height), layout="constrained")
    figure.get_layout_engine().set(w_pad=0.03, h_pad=0.03, wspace=0.02, hspace=0.02)
    return figure


def panel_grid(
    data: pd.DataFrame, columns: int | None, height: float
) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Each `panel`'s axes and rows. One panel takes one column of the page, and more take both."""
    panels = data.groupby("panel", sort=False)
    columns = columns or (2 if len(panels) in (2, 4) else 3)
    columns = min(len(panels), 4 if len(panels) > 6 * columns else columns)
    rows = math.ceil(len(panels) / columns)
    fitting = max(min(rows * height + 0.3, TALLEST), rows * _LOWEST_PANEL)
    figure = new_figure(ONE_COLUMN if columns == 1 else TWO_COLUMNS, fitting)
    grid = figure.add_gridspec(rows, columns)
    for index, (title, of_panel) in enumerate(panels):
        yield figure.add_subplot(grid[index], title=title), of_panel


def _legend_columns(labels: list[str], inches: float) -> int:
    """The most that fit side by side. matplotlib fills a legend column by column."""

    def letters(columns: int) -> int:
        widths = np.array_split(list(map(len, labels)), columns)
        return sum(int(column.max()) + _LETTERS_OF_A_KEY for column in widths)

    counts = range(1, len(labels) + 1)
    return max(
        (count for count in counts if letters(count) <= inches * _LETTERS_AN_INCH + 4), default=1
    )


def add_legend(figure: Any, handles: list[Any]) -> None:
    """The figure grows with the legend's rows, so that its panels keep their height."""
    if handles:
        columns = _legend_columns([handle.get_label() for handle in handles], figure.get_figwidth())
        figure.legend(handles=handles, loc="outside upper center", ncols=columns)
        height, further = figure.get_figheight(), math.ceil(len(handles) / columns) - 1
        figure.set_figheight(max(height, min(height + further * _LEGEND_ROW, TALLEST)))


def label_and_share(figure: Any, axis: str, labels: list[str], share: bool = True) -> None:
    """Panels with one label on this axis get one scale, and say it once in a row or column."""
    panels = figure.axes
    columns = panels[0].get_gridspec().ncols
    limits = pd.DataFrame([getattr(axes, f"get_{axis}lim")() for axes in panels]).groupby(labels)
    lows, highs = limits[0].transform("min"), limits[1].transform("max")
    for index, (axes, label) in enumerate(zip(panels, labels, strict=True)):
        if share:
            axes.set(**{f"{axis}lim": (lows[index], highs[index])})
        if axis == "y":
            is_said_beside = index % columns > 0 and labels[index - 1] == label
        else:
            is_said_beside = labels[index + columns : index + columns + 1] == [label]
        if not is_said_beside:
            inches = figure.get_figwidth() / columns
            if axis == "y":
                inches = figure.get_figheight() / axes.get_gridspec().nrows
            axes.set(**{f"{axis}label": textwrap.fill(label, int(inches * _LETTERS_AN_INCH) - 3)})
