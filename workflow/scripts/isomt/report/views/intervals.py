"""Debiased scores and their paired differences."""

import numpy as np
import pandas as pd

from isomt.report.formats import Column, Table, label_columns
from isomt.report.replication import over_models
from isomt.report.results import Results
from isomt.report.scores import DEBIASED, Cell, Scores, seed_sd, with_interval
from isomt.report.views import table
from isomt.specs import Json

_SCORES = {
    "encoder": ("encoder", DEBIASED),
    "decoder": ("decoder", DEBIASED),
    "encoder ID": ("encoder", "id"),
    "decoder ID": ("decoder", "id"),
    "BLEU": ("", "bleu"),
    "chrF": ("", "chrf"),
}


def _row(scores: Scores, cells: list[Cell], name: str) -> Json:
    side, metric = _SCORES[name]
    row = {**cells[0].place, "score": name}
    for system in ("bi", "multi"):
        estimates = [scores.get(cell, system, side, metric) for cell in cells]
        row |= with_interval(system, estimates)
        row[f"{system}_seed_sd"] = seed_sd([estimate.value for estimate in estimates])
    gaps = [scores.gap(cell, side, metric) for cell in cells]
    p_values = [scores.get(cell, "bi", side, f"{metric}_p_value").value for cell in cells]
    return {
        **row,
        **with_interval("gap", gaps),
        **over_models(gaps).as_columns("gap_over_models"),
        "seeds": len(cells),
        "seed_sd": seed_sd([gap.value for gap in gaps]),
        "p_value": np.max(p_values),
    }


@table("intervals", reads=["quality", "geometry"])
def intervals(results: Results) -> Table:
    rows = [
        _row(results.scores, cells, name)
        for cells in results.scores.runs(pooled=True)
        for name in _SCORES
    ]
    frame = pd.DataFrame(row for row in rows if not np.isnan(row["multi"]))
    of_text = dict.fromkeys(frame.index[frame["score"].isin(["BLEU", "chrF"])], ".1f")
    columns = [
        *label_columns("experiment", "group", "pair", "score"),
        Column("bi", "bi", ".3f"),
        Column("multi", "multi", ".3f"),
        Column("gap", "bi - multi", "+.3f"),
        Column("gap_over_models", "over models", "+.3f"),
        Column("p_value", "p", ".3f"),
    ]
    if frame["gap_over_models_low"].isna().all():  # it would only repeat the gap
        columns = [column for column in columns if column.key != "gap_over_models"]
    caption = (
        "The last layer's debiased IsoScore and its ID, BLEU and chrF, with 95% intervals over "
        f"{results.scores.independent} that hold the models fixed. Only 'over models' says what "
        "another training would give, and it needs two seeds. For BLEU, "
        f"p is sacrebleu's paired bootstrap, the largest over seeds. {results.evaluated_on}"
    )
    return Table(
        caption, columns, frame, blocks_by=("experiment", "group", "pair"), row_formats=of_text
    )
