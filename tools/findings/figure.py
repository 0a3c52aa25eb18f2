"""The gap under each condition, for every seed."""

from functools import partial

import numpy as np
import pandas as pd

from findings import compared
from findings.answers import BySeed, Contrast, exploratory, reached
from findings.compared import BI, MULTI, gap_within, minus
from findings.measured import SECOND_GROUP, gap, gap_at_equal_quality
from isomt.inference.replicates import over_seeds
from isomt.report import style


def _gaps_by_condition(side: str) -> list[Contrast]:
    """`bi` minus the model that shares its decoder."""
    against_bi = {
        "Tag moved to the decoder": compared.MOVED_TAG,
        "Tag in source and decoder": compared.DOUBLED_TAG,
        "One language, two tags": compared.TWO_TAGS,
        "One language and its cipher": compared.CIPHER,
        "One language, half the data": compared.HALF_DATA,
        **compared.REMEDIES,
    }
    rows: dict[str, BySeed] = {
        "Russian and Chinese": partial(gap, side),
        "German and Ukrainian": partial(gap, side, SECOND_GROUP),
        "Russian and Ukrainian": partial(gap, side, "ru-uk"),
        "Length regressed out": partial(gap, f"{side}_without_length"),
        "One vocabulary": minus(compared.ONE_VOCABULARY, MULTI, side),
        "Equal bits a character": partial(gap_at_equal_quality, MULTI, side=side),
        **{label: minus(BI, models, side) for label, models in against_bi.items()},
        "Half the width": gap_within(compared.WIDTHS[24], side),
        "Twice the width": gap_within(compared.WIDTHS[96], side),
        "Decoder-only models": gap_within("decoder-only", side),
        "Token states, plain score": partial(gap, f"{side}_tokens"),
    }
    return [exploratory(*row) for row in rows.items()]


def draw() -> style.Drawing:
    figure = style.new_figure(style.TWO_COLUMNS, 3.6)
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    gaps = {side: reached(_gaps_by_condition(side)) for side in ("decoder", "encoder")}
    labels = [contrast.label for contrast in gaps["decoder"]]
    for axes, side in zip(panels, gaps, strict=True):
        for contrast, seeds in gaps[side].items():
            row, effect = labels.index(contrast.label), over_seeds(seeds)
            each = axes.plot(seeds, np.full(len(seeds), row - 0.25), "|", color=style.GREY)
            margin = effect.interval[1] - effect.value
            mean = axes.errorbar(effect.value, row, xerr=margin, fmt="o", color=style.BLACK)
        axes.axvline(0, color=style.BLACK, linewidth=0.7)
        axes.set(title=side.capitalize(), xlabel="debiased IsoScore, bi minus the other")
        axes.grid(axis="y", visible=False)
    axes.set_yticks(range(len(labels)), labels)
    axes.invert_yaxis()
    mean.set_label("mean, and 95% over seeds")
    each[0].set_label("one seed")
    style.add_legend(figure, [mean, *each])
    return style.Drawing(figure, pd.DataFrame())
