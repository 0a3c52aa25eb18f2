"""Imported models by layer."""

import pandas as pd

from isomt.analyses.known import known_metrics
from isomt.inference.scores import DEBIASED, Scores
from isomt.report import panels
from isomt.report.baselines import baseline_columns
from isomt.report.formats import Column, Table, column_of, label_columns
from isomt.report.results import Results
from isomt.report.views import Needs, figure, table

_KEYS = ["experiment", "group", "model", "pair"]
_RATIO = "participation_ratio_debiased"


def _metrics_as_columns(scores: Scores) -> pd.DataFrame:
    """A row for each model, pair, side and layer."""
    keys = [*_KEYS, "side", "layer"]
    geometry = scores.frame[scores.frame["side"] != ""]
    wide = geometry.pivot_table("value", keys, "metric", sort=False)
    sizes = geometry[geometry["metric"] == "isoscore"].set_index(keys)[["n", "dim"]]
    return sizes.join(wide).reset_index().astype(dict.fromkeys(("layer", "n", "dim"), int))


@table("models", reads=["quality", "geometry"], needs=Needs.IMPORTED_MODELS)
def models_table(results: Results) -> Table:
    of_text = results.scores.final.query("side == ''").pivot_table("value", _KEYS, "metric")
    frame = _metrics_as_columns(results.scores).merge(of_text.reset_index(), "left", _KEYS)
    order = frame.groupby(_KEYS, sort=False).ngroup()
    frame = frame.loc[order.sort_values(kind="stable").index].reset_index(drop=True)
    columns = [
        *label_columns(*_KEYS, "side"),
        Column("layer", "layer", "d"),
        Column("n", "N", ","),
        Column("dim", "d", ","),
        column_of(known_metrics()["bleu"]),
        *baseline_columns(results.scores, "bleu"),
        *(column_of(known_metrics()[name]) for name in ("isoscore", "id", DEBIASED, _RATIO)),
    ]
    kept = [*(column.key for column in columns), f"{DEBIASED}_low", f"{DEBIASED}_high"]
    caption = (
        "Imported models by layer (0 is the embeddings): plain IsoScore (iso), ID, and the "
        "debiased IsoScore (deb). PR, the debiased participation ratio, "
        f"counts dimensions in use and so compares across widths. 'copy' is the BLEU of the source "
        f"itself. {results.evaluated_on}"
    )
    return Table(caption, columns, frame[kept], blocks_by=(*_KEYS, "side"))


@figure("models", reads=["geometry"], needs=Needs.IMPORTED_MODELS)
def models_figure(results: Results) -> panels.Drawing:
    """Dimensions in use (the debiased participation ratio) at each layer of the imported models."""
    data = _metrics_as_columns(results.scores).rename(columns={_RATIO: "value"})
    ends = {end: 1 + data[f"{DEBIASED}_{end}"] * (data["dim"] - 1) for end in ("low", "high")}
    data = data[[*_KEYS, "side", "layer", "n", "dim", "value"]].assign(**ends)
    data["over"] = results.scores.independent
    data["width"] = "d = " + data["dim"].astype(str)
    experiment = ["experiment"] if len(results.view.evaluated) > 1 else []
    data = panels.titled(data, *experiment, "model", "group", "width")
    return panels.lines(data, "layer", ("layer", "participation ratio"), dash="side")
