"""The look of all figures. Markers, dashes or hatches repeat whatever colour says."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

import pandas as pd

from isomt.imports import import_heavy
from isomt.report.replication import interval_of_seeds
from isomt.storage.columns import POOLED
from isomt.storage.files import whole_file

_MARKERS = "osD^vP<>ph"
_DASHES = ("", (4, 1.5), (1, 1.2), (4, 1.2, 1, 1.2))
_MOST_MARKERS = 12
_LONGEST_TITLE_LINE = 31


@cache
def seaborn() -> Any:
    """With our look. Imported on first use, since the planner and the tables do without."""
    import_heavy("matplotlib").use("agg")
    seaborn = import_heavy("seaborn")
    seaborn.set_theme("paper", "whitegrid", rc={"pdf.fonttype": 42, "axes.titlesize": 9})
    return seaborn


def colours() -> Any:
    return seaborn().color_palette("colorblind")


@dataclass(frozen=True)
class Drawing:
    figure: Any  # matplotlib's
    data: pd.DataFrame  # written beside it

    def save(self, path: Path) -> None:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else {}
        with whole_file(path) as file:
            self.figure.savefig(
                file, format=path.suffix[1:], dpi=160, bbox_inches="tight", metadata=undated
            )


def notice(text: str, data: pd.DataFrame) -> Drawing:
    """In place of a figure that has nothing to show."""
    seaborn()
    figure = import_heavy("matplotlib.figure").Figure(figsize=(4, 0.5))
    figure.text(0, 0.5, text)
    return Drawing(figure, data)


def titled(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Add `panel`, the title of each row's panel. A long one takes two lines."""

    def title(words: list[str]) -> str:
        line = ", ".join(words)
        return line if len(line) <= _LONGEST_TITLE_LINE else line.replace(", ", ",\n", 1)

    return frame.assign(panel=[title(row) for row in frame[list(keys)].astype(str).to_numpy()])


def _columns(panels: int, wanted: int | None) -> int:
    return min(panels, wanted or (2 if panels in (2, 4) else 3))


def _finish(grid: Any, x_label: str, y_label: str) -> None:
    grid.set_titles("{col_name}").set_axis_labels(x_label, y_label)
    if grid.legend:
        grid.legend.set_title(None)
    grid.tight_layout()


def _mark_x_axis(axes: Any, values: pd.Series, is_logarithmic: bool) -> None:
    from matplotlib import ticker

    if not is_logarithmic:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
        return
    if values.max() < 100 * values.min():
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(ticker.NullFormatter())


def _mark_zero(axes: Any) -> None:
    from matplotlib import ticker

    axes.axvline(0, color="black", linewidth=0.8)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(4))


def lines(
    data: pd.DataFrame,
    x: str,
    labels: tuple[str, str],
    colour: str = "pair",
    dash: str | None = "system",
    columns: int | None = None,
    log: str = "",
    share_y: bool = False,
) -> Drawing:
    """`value` against `x` in each `panel`. Seeds give their mean, and a band for its interval."""
    dashes_of = data[dash] if dash else pd.Series("", data.index)
    series = (data[colour] + " " + dashes_of).str.strip()
    names = [name for name in data[colour].unique() if name != POOLED]
    looks = dict(zip(names, zip(cycle(colours()), cycle(_MARKERS)), strict=False))
    looks[POOLED] = ((0, 0, 0), "X")
    patterns = dict(zip(sorted(set(dashes_of), reverse=True), cycle(_DASHES)))
    parts = dict(zip(series, zip(data[colour], dashes_of, strict=True), strict=True))
    rank = {name: index for index, name in enumerate(looks)}
    order = sorted(parts, key=lambda name: rank[parts[name][0]])
    points = data.groupby(["panel", series])[x].nunique().max()
    grid = seaborn().relplot(
        data.assign(series=series),
        x=x,
        y="value",
        col="panel",
        col_wrap=_columns(data["panel"].nunique(), columns),
        kind="line",
        hue="series",
        style="series",
        hue_order=order,
        style_order=order,
        palette={name: looks[key][0] for name, (key, _) in parts.items()},
        markers={name: looks[key][1] for name, (key, _) in parts.items()},
        dashes={name: patterns[key] for name, (_, key) in parts.items()},
        errorbar=interval_of_seeds,
        markeredgewidth=0,
        markevery=None if points <= _MOST_MARKERS else 0.15,
        height=2.3,
        aspect=1.25,
        facet_kws={"sharex": False, "sharey": share_y},
    )
    for axes in grid.axes.flat:
        axes.set(**{f"{axis}scale": "log" for axis in log})
        _mark_x_axis(axes, data[x], is_logarithmic="x" in log)
    _finish(grid, *labels)
    return Drawing(grid.figure, data.drop(columns="panel"))


def bars(data: pd.DataFrame, x_label: str) -> Drawing:
    """`value` for each `label`, a bar for each `series`. A line spans the seeds' interval."""
    grid = seaborn().catplot(
        data,
        x="value",
        y="label",
        hue="series",
        col="panel",
        col_wrap=_columns(data["panel"].nunique(), None),
        kind="bar",
        palette=colours()[: data["series"].nunique()],
        errorbar=interval_of_seeds,
        err_kws={"linewidth": 1},
        sharey=False,
        height=(height := 1.1 + 0.36 * data.groupby("panel")["label"].nunique().max()),
        aspect=3.4 / height,
    )
    hatched = grid.legend.legend_handles[-1]
    for axes in grid.axes.flat:
        _mark_zero(axes)
        for patch in [*axes.patches, hatched]:
            if patch.get_facecolor() == hatched.get_facecolor():
                patch.set(hatch="////", edgecolor="white")
    _finish(grid, x_label, "")
    return Drawing(grid.figure, data.drop(columns=["panel", "label"]))


def _grid(data: pd.DataFrame, height: float) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Two panels a row, each with its rows of `data`."""
    grid = seaborn().FacetGrid(
        data,
        col="panel",
        col_wrap=2,
        sharey=False,
        sharex=False,
        height=height,
        aspect=3.6 / height,
    )
    for axes, (title, rows) in zip(grid.axes.flat, data.groupby("panel", sort=False), strict=True):
        axes.set_title(title)
        yield axes, rows


def _drawn(axes: Any, data: pd.DataFrame) -> Drawing:
    axes.figure.tight_layout()
    return Drawing(axes.figure, data.drop(columns=["panel", "axis"]))


def intervals(data: pd.DataFrame, key: str, label: str, high: str) -> Drawing:
    """A point and any interval for each `label`, along `axis`. A panel's first is its reference."""
    for axes, rows in _grid(data, height=1.1 + 0.26 * data.groupby("panel").size().max()):
        places, margins = range(len(rows)), rows[high] - rows[key]
        axes.errorbar(rows[key], places, xerr=margins, fmt="o", color=colours()[0], capsize=2)
        axes.axvline(rows[key].iloc[0], color=colours()[0], linestyle=":", linewidth=1)
        _mark_zero(axes)
        axes.set_yticks(places, rows[label], parse_math=False)
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=rows["axis"].iloc[0])
    return _drawn(axes, data)


def steps(data: pd.DataFrame) -> Drawing:
    """`effect` and its interval along `axis`, for each `series`, at evenly spaced `value`s."""
    looks = dict(zip(data["series"].unique(), zip(colours(), _MARKERS, strict=False), strict=False))
    for axes, rows in _grid(data, height=2.5):
        values = list(rows["value"].unique())
        for nudge, (name, own) in enumerate(rows.groupby("series", sort=False)):
            places = own["value"].map(values.index) + 0.06 * nudge - 0.03
            colour, marker = looks[name]
            margins = own["high"] - own["effect"]
            axes.errorbar(
                places, own["effect"], margins, color=colour, marker=marker, capsize=2, label=name
            )
        axes.axhline(0, color="black", linewidth=0.8)
        axes.set_xticks(range(len(values)), values, parse_math=False)
        axes.set(xlabel=rows["key"].iloc[0], ylabel=rows["axis"].iloc[0])
        axes.legend()
    return _drawn(axes, data)
