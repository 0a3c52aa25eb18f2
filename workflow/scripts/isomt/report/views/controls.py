"""The gap between bi and multi under each control."""

from collections import defaultdict

import numpy as np
import pandas as pd

from isomt.geometry.intervals import mean
from isomt.inference.comparisons import Comparison
from isomt.inference.replicates import over_models
from isomt.inference.scores import DEBIASED, Cell, Scores, seed_sd, with_interval
from isomt.report import panels
from isomt.report.formats import Column, Table, label_columns
from isomt.report.results import Results
from isomt.report.views import Needs, figure, table
from isomt.specs import Json
from isomt.storage.columns import MAIN


def _gap(scores: Scores, cells: list[Cell], side: str, main_gap: float) -> Json:
    gaps = [scores.gap(cell, side, DEBIASED) for cell in cells]
    values = pd.Series([gap.value for gap in gaps], [cell.seed for cell in cells])
    by_seed = list(values.groupby(level=0).mean(skipna=False))
    both_tags = [scores.get(cell, "bi", side, "isoscore_both_tags") for cell in cells]
    return {
        **with_interval("gap", gaps),
        **over_models(gaps).as_columns("gap_over_models"),
        "seeds": len(by_seed),
        "seed_sd": seed_sd(by_seed),
        "share_left": values.mean(skipna=False) / main_gap,
        "both_tags": mean(both_tags).value,
    }


def _control_gaps(scores: Scores) -> pd.DataFrame:
    """Each is the mean over a group's pairs and seeds."""
    by_group: dict[tuple[str, str], dict[str, list[Cell]]] = defaultdict(dict)
    for comparison in scores.view.comparisons:
        for cell in scores.cells(comparison):
            by_group[cell.setting, cell.group].setdefault(cell.variant, []).append(cell)
    rows = []
    for (setting, group), by_variant in by_group.items():
        for side in ("decoder", "encoder"):
            main_gap = mean([scores.gap(cell, side, DEBIASED) for cell in by_variant[MAIN]]).value
            for variant, cells in by_variant.items():
                place = {"experiment": setting, "group": group, "side": side, "variant": variant}
                rows.append(place | _gap(scores, cells, side, main_gap))
    return pd.DataFrame(rows)


def _is_control(comparison: Comparison) -> bool:
    return comparison.is_control


@table(
    "controls",
    reads=["geometry"],
    needs=Needs.CONTROLS,
    shows=_is_control,
    title="What is left of the gap under each control",
)
def controls_table(results: Results) -> Table:
    columns = [
        *label_columns("experiment", "group", "side", "variant"),
        Column("gap_over_models", "bi - multi", "+.3f"),
        Column("seed_sd", "seed SD", ".3f"),
        Column("share_left", "left", ".0%"),
        Column("both_tags", "both tags", ".3f"),
    ]
    caption = (
        "The gap in debiased IsoScore under each control (mean over pairs, 95% interval over "
        "trained models, from two seeds on), and the share of the main gap left. 'Both tags' "
        f"scores one language pooled over its two tags. {results.evaluated_on}"
    )
    frame = _control_gaps(results.scores)
    return Table(caption, columns, frame, blocks_by=("experiment", "group", "side"))


@figure(
    "controls",
    reads=["geometry"],
    needs=Needs.CONTROLS,
    shows=_is_control,
    title="The gap under each control",
)
def controls_figure(results: Results) -> panels.Drawing:
    """The gap left under each control. The dotted line is the main gap."""
    data = panels.titled(_control_gaps(results.scores), "experiment", "group", "side")
    data["axis"] = "debiased IsoScore, bi - multi"
    over_models = data["gap_over_models_high"]
    data["high"] = over_models.fillna(data["gap_high"])
    data["over"] = np.where(over_models.isna(), results.scores.independent, "trained models")
    return panels.intervals(data, "gap", "variant", "high")
