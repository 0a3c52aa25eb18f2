"""The gap under each condition, for every seed."""

import numpy as np
import pandas as pd

from findings.answers import reached
from findings.questions import gaps_by_condition
from isomt.report import style
from isomt.report.replication import over_seeds


def draw() -> style.Drawing:
    figure = style.new_figure(style.TWO_COLUMNS, 2.9)
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    gaps = {side: reached(gaps_by_condition(side)) for side in ("decoder", "encoder")}
    labels = [contrast.label for contrast in gaps["decoder"]]
    for axes, side in zip(panels, gaps, strict=True):
        for contrast, seeds in gaps[side].items():
            row, effect = labels.index(contrast.label), over_seeds(seeds)
            each = axes.plot(seeds, np.full(len(seeds), row - 0.25), "|", color=style.GREY)
            margin = effect.interval[1] - effect.value
            mean = axes.errorbar(effect.value, row, xerr=margin, fmt="o", color=style.BLACK)
        axes.axvline(0, color=style.BLACK, linewidth=0.7)
        axes.set(title=side.capitalize(), xlabel="debiased IsoScore, bi - multi")
        axes.grid(axis="y", visible=False)
    axes.set_yticks(range(len(labels)), labels)
    axes.invert_yaxis()
    mean.set_label("mean, and 95% over seeds")
    each[0].set_label("one seed")
    style.add_legend(figure, [mean, *each])
    return style.Drawing(figure, pd.DataFrame())
