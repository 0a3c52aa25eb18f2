"""How much of the gap is sentence length."""

import pandas as pd

from isomt.geometry.intervals import mean
from isomt.inference.replicates import widest_interval
from isomt.inference.scores import DEBIASED, Scores
from isomt.report.formats import Column, Table, label_columns
from isomt.report.results import Results
from isomt.report.views import table
from isomt.specs import Json
from isomt.storage.features import SIDES

WITHOUT_LENGTH = "isoscore_without_length"


def length_rows(scores: Scores) -> pd.DataFrame:
    rows = []
    for cells in scores.across_seeds():
        for side in SIDES:
            row: Json = {**cells[0].place, "side": side}
            for system in ("bi", "multi"):
                for key, metric in (("length_r2", "length_r2"), ("without_length", WITHOUT_LENGTH)):
                    of_seeds = [scores.get(cell, system, side, metric) for cell in cells]
                    row[f"{system}_{key}"] = mean(of_seeds).value
            for key, metric in (("gap", DEBIASED), ("gap_without_length", WITHOUT_LENGTH)):
                gaps = [scores.gap(cell, side, metric) for cell in cells]
                row |= widest_interval(gaps, scores.independent).as_columns(key)
            rows.append(row)
    return pd.DataFrame(rows).dropna(subset="multi_length_r2").reset_index(drop=True)


@table("length", reads=["geometry"], title="How much is sentence length")
def length(results: Results) -> Table:
    columns = [
        *label_columns("experiment", "group", "pair", "side"),
        Column("bi_length_r2", "length, bi", ".0%"),
        Column("multi_length_r2", "length, multi", ".0%"),
        Column("bi_without_length", "without, bi", ".3f"),
        Column("multi_without_length", "without, multi", ".3f"),
        Column("gap", "bi - multi", "+.3f"),
        Column("gap_without_length", "without length", "+.3f"),
    ]
    caption = (
        "The share of the last layer's first component that sentence length explains; the debiased "
        "IsoScore with length regressed out; and the gap before and after that. 95% intervals over "
        f"trained models, or with one seed over {results.scores.independent}. "
        f"{results.evaluated_on}"
    )
    return Table(caption, columns, length_rows(results.scores))
