"""The figure that opens the report."""

import textwrap

import pandas as pd

from isomt.geometry.intervals import mean
from isomt.inference.replicates import OVER_MODELS, widest_interval
from isomt.inference.scores import DEBIASED, Cell, Scores
from isomt.report import panels, style
from isomt.report.labels import labelled
from isomt.report.results import Results
from isomt.report.views import Needs, figure

_TOGETHER = "all experiments"
_LETTERS_OF_A_LABEL = 18


def _gaps(scores: Scores) -> pd.DataFrame:
    """A row for each group and seed, with its experiment's mean and interval."""
    by_setting: dict[str, list[Cell]] = {}
    for cells in scores.across_seeds():
        by_setting.setdefault(cells[0].setting, []).extend(cells)
    if len(trained := [cells for cells in by_setting.values() if cells[0].seed]) > 1:
        by_setting[_TOGETHER] = [cell for cells in trained for cell in cells]
    rows = []
    for side in ("decoder", "encoder"):
        for setting, cells in by_setting.items():
            gaps = {
                cell: gap for cell in cells if (gap := scores.gap(cell, side, DEBIASED)).is_known
            }
            overall = widest_interval(list(gaps.values()), scores.independent)
            for cohort, cell in {cell.cohort: cell for cell in gaps}.items():
                value = mean([gap for other, gap in gaps.items() if other.cohort == cohort]).value
                rows.append(
                    {"side": side, "setting": setting, "group": cell.group, "seed": cell.seed}
                    | {"value": value, "mean": overall.value, "low": overall.low}
                    | {"high": overall.high, "over": overall.over}
                )
    return pd.DataFrame(rows)


def _line_of(over: str) -> str:
    """Dotted where the interval says nothing of another training."""
    return "solid" if over == OVER_MODELS else "dotted"


@figure("main_result", reads=["geometry"], needs=Needs.BOTH_SYSTEMS, title="The main result")
def main_result(results: Results) -> panels.Drawing:
    """The gap in the last layer's debiased IsoScore, bi - multi.

    A circle is one seed of one group. A diamond is their mean, with its 95% interval.
    """
    if (data := _gaps(results.scores)).empty:
        return panels.notice(
            "There is no debiased score to compare.", pd.DataFrame(columns=["setting"])
        )
    sides = data.groupby("side", sort=False)
    height = 0.62 + len(sides) * (0.2 + 0.27 * data["setting"].nunique())
    drawn = style.new_figure(style.ONE_COLUMN, min(height, style.TALLEST))
    grid = drawn.subplots(len(sides), sharex=True, squeeze=False)[:, 0]
    for axes, (side, of_side) in zip(grid, sides, strict=True):
        settings = of_side.groupby("setting", sort=False)
        for place, (_, rows) in enumerate(settings):
            first = rows.iloc[0]
            line = _line_of(first["over"])
            axes.hlines(place + 0.12, first["low"], first["high"], style.BLACK, line, lw=0.9)
            axes.plot(first["mean"], place + 0.12, "D", color=style.BLACK)
            axes.plot(rows["value"], [place - 0.15] * len(rows), "o", color=style.GREY, mfc="white")
        names = (labelled(str(setting), results.view.labels) for setting, _ in settings)
        labels = [textwrap.fill(name, _LETTERS_OF_A_LABEL) for name in names]
        panels.list_on_y_axis(axes, labels, len(labels))
        axes.set_title(str(side).title())
    axes.set_xlabel("Gap in IsoScore (bi - multi)\nRight of 0: bilingual is more isotropic")
    keys = [
        panels.legend_key("one seed", marker="o", mfc="white", linestyle=""),
        panels.legend_key("mean", style.BLACK, marker="D", linestyle=""),
    ]
    keys += [
        panels.legend_key(f"95% interval over {over}", style.BLACK, linestyle=_line_of(over))
        for over in filter(None, data["over"].unique())
    ]
    style.add_legend(drawn, keys)
    return panels.Drawing(drawn, data)
