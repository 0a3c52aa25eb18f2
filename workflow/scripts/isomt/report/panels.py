"""The look of all figures. Markers, dashes or hatches repeat whatever colour says."""

from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from isomt.files import atomic
from isomt.metrics import POOLED

matplotlib.use("agg")
sns.set_theme("paper", "whitegrid", rc={"pdf.fonttype": 42, "axes.titlesize": 9})

COLOURS = sns.color_palette("colorblind")
_MARKERS = "osD^vP<>ph"
_DASHES = ("", (4, 1.5), (1, 1.2), (4, 1.2, 1, 1.2))
_MOST_MARKERS = 12


@dataclass(frozen=True)
class Drawing:
    figure: Figure
    data: pd.DataFrame

    def save(self, path: Path) -> None:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else {}
        with atomic(path) as partial:
            self.figure.savefig(partial, dpi=160, bbox_inches="tight", metadata=undated)


def titled(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Add `panel`, the title of each row's panel. A long one takes two lines."""
    titles = [", ".join(row) for row in frame[list(keys)].astype(str).to_numpy()]
    return frame.assign(panel=[it if len(it) < 32 else it.replace(", ", ",\n", 1) for it in titles])


def _columns(panels: int, wanted: int | None) -> int:
    return min(panels, wanted or (2 if panels in (2, 4) else 3))


def _finish(grid: Any, x_label: str, y_label: str) -> None:
    grid.set_titles("{col_name}").set_axis_labels(x_label, y_label)
    if grid.legend:
        grid.legend.set_title(None)
    grid.tight_layout()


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
    """`value` against `x` in each `panel`. Seeds give their mean, and a band for their range."""
    dashes_of = data[dash] if dash else pd.Series("", data.index)
    series = (data[colour] + " " + dashes_of).str.strip()
    names = [name for name in data[colour].unique() if name != POOLED]
    looks = dict(zip(names, zip(cycle(COLOURS), cycle(_MARKERS)), strict=False))
    looks[POOLED] = ((0, 0, 0), "X")
    patterns = dict(zip(sorted(set(dashes_of), reverse=True), cycle(_DASHES)))
    parts = dict(zip(series, zip(data[colour], dashes_of, strict=True), strict=True))
    rank = {name: index for index, name in enumerate(looks)}
    order = sorted(parts, key=lambda name: rank[parts[name][0]])
    points = data.groupby(["panel", series])[x].nunique().max()
    grid = sns.relplot(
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
        errorbar=("pi", 100),
        markeredgewidth=0,
        markevery=None if points <= _MOST_MARKERS else 0.15,
        height=2.3,
        aspect=1.25,
        facet_kws={"sharex": False, "sharey": share_y},
    )
    for axes in grid.axes.flat:
        axes.set(**{f"{axis}scale": "log" for axis in log})
        if "x" in log:
            if data[x].max() < 100 * data[x].min():
                axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.xaxis.set(
                major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=NullFormatter()
            )
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    _finish(grid, *labels)
    return Drawing(grid.figure, data.drop(columns="panel"))


def bars(data: pd.DataFrame, x_label: str) -> Drawing:
    """`value` for each `label`, a bar for each `series`. A line spans the range of seeds."""
    grid = sns.catplot(
        data,
        x="value",
        y="label",
        hue="series",
        col="panel",
        col_wrap=_columns(data["panel"].nunique(), None),
        kind="bar",
        palette=COLOURS[: data["series"].nunique()],
        errorbar=("pi", 100),
        err_kws={"linewidth": 1},
        sharey=False,
        height=(height := 1.1 + 0.36 * data.groupby("panel")["label"].nunique().max()),
        aspect=3.4 / height,
    )
    hatched = grid.legend.legend_handles[-1]
    for axes in grid.axes.flat:
        axes.axvline(0, color="black", linewidth=0.8)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        for patch in [*axes.patches, hatched]:
            if patch.get_facecolor() == hatched.get_facecolor():
                patch.set(hatch="////", edgecolor="white")
    _finish(grid, x_label, "")
    return Drawing(grid.figure, data.drop(columns=["panel", "label"]))


def intervals(data: pd.DataFrame, key: str, label: str, x_label: str) -> Drawing:
    """A point and its interval for each `label`; the first of a panel is its reference."""
    height = 1.1 + 0.26 * data.groupby("panel").size().max()
    grid = sns.FacetGrid(
        data,
        col="panel",
        col_wrap=2,
        sharey=False,
        sharex=False,
        height=height,
        aspect=3.6 / height,
    )
    for axes, (_, rows) in zip(grid.axes.flat, data.groupby("panel", sort=False), strict=True):
        margins = rows[f"{key}_high"] - rows[key]
        axes.errorbar(rows[key], rows[label], xerr=margins, fmt="o", color=COLOURS[0], capsize=2)
        axes.axvline(rows[key].iloc[0], color=COLOURS[0], linestyle=":", linewidth=1)
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.xaxis.set_major_locator(MaxNLocator(4))
    _finish(grid, x_label, "")
    return Drawing(grid.figure, data.drop(columns="panel"))
