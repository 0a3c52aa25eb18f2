"""Imported models by layer, and over their training."""

import pandas as pd

from isomt.analyses.known import known_metrics
from isomt.inference.scores import DEBIASED, Scores
from isomt.inference.ways import CONTENT, FIRST_VIEW, STANDARDISED_CONTENT
from isomt.report import panels, style
from isomt.report.baselines import baseline_columns
from isomt.report.formats import Column, Table, column_of, label_columns
from isomt.report.results import Results
from isomt.report.views import Needs, figure, table
from isomt.storage.columns import BEFORE_NORM, POOLED

_KEYS = ["experiment", "group", "model", "pair"]
_RATIO = "participation_ratio_debiased"
_FURTHER_RATIOS = {
    CONTENT: Column("ratio_content", "PR, sentence alone", ".1f"),
    STANDARDISED_CONTENT: Column("ratio_standardised", "standardised", ".1f"),
    CONTENT + BEFORE_NORM: Column("ratio_before_norm", "before norm", ".1f"),
}


def _as_ratio(scores: pd.Series, widths: pd.Series) -> pd.Series:
    return 1 + scores * (widths - 1)


def _metrics_as_columns(scores: Scores) -> pd.DataFrame:
    """A row for each model, pair, side and layer."""
    keys = [*_KEYS, "side", "layer"]
    geometry = scores.frame[scores.frame["side"] != ""]
    wide = geometry.pivot_table("value", keys, "metric", sort=False)
    sizes = geometry[geometry["metric"] == "isoscore"].set_index(keys)[["n", "dim"]]
    return sizes.join(wide).reset_index().astype(dict.fromkeys(("layer", "n", "dim"), int))


@table(
    "models",
    reads=["quality", "geometry"],
    needs=Needs.IMPORTED_MODELS,
    title="Scores of each model, by layer",
)
def models_table(results: Results) -> Table:
    of_text = results.scores.final.query("side == ''").pivot_table("value", _KEYS, "metric")
    frame = _metrics_as_columns(results.scores).merge(of_text.reset_index(), "left", _KEYS)
    order = frame.groupby(_KEYS, sort=False).ngroup()
    frame = frame.loc[order.sort_values(kind="stable").index].reset_index(drop=True)
    further = {metric: column for metric, column in _FURTHER_RATIOS.items() if metric in frame}
    for metric, column in further.items():
        frame[column.key] = _as_ratio(frame[metric], frame["dim"])
    columns = [
        *label_columns(*_KEYS, "side"),
        Column("layer", "layer", "d"),
        Column("n", "N", ","),
        Column("dim", "d", ","),
        *([column_of(known_metrics()["bleu"])] if "bleu" in frame else []),
        *baseline_columns(results.scores, "bleu"),
        *(column_of(known_metrics()[name]) for name in ("isoscore", "id", DEBIASED, _RATIO)),
        *further.values(),
    ]
    kept = [*(column.key for column in columns), f"{DEBIASED}_low", f"{DEBIASED}_high"]
    caption = (
        "Imported models by layer (0 is the embeddings). Plain IsoScore (iso), ID, debiased "
        "IsoScore (deb) and PR follow the paper: all tokens count, and the last layer is after any "
        "final norm. PR, the debiased participation ratio, counts dimensions in use and so "
        "compares across widths. The last columns give it without special and prompt tokens; then "
        "also with each dimension standardised; or else before the final norm. "
        + "'copy' is the BLEU of the source itself. " * ("bleu" in frame)
        + results.evaluated_on
    )
    return Table(caption, columns, frame.reindex(columns=kept), blocks_by=(*_KEYS, "side"))


def _dimensions_in_use(results: Results) -> pd.DataFrame:
    """Without special and prompt tokens, in both ways, and with the title of each row's panel."""
    scores = results.scores
    ways = (scores.by_layer(metric).assign(way=way) for metric, way in FIRST_VIEW.items())
    rows = pd.concat(ways).join(scores.frame[["experiment", "model", "n", "dim", "is_final_layer"]])
    rows = rows[rows["pair"] != POOLED].astype(dict.fromkeys(("layer", "n", "dim"), int))
    ratios = {key: _as_ratio(rows[key], rows["dim"]) for key in ("value", "low", "high")}
    rows = rows.assign(**ratios).drop(columns=["setting", "system", "seed"])
    places = [key for key in ("experiment", "group") if rows[key].nunique() > 1]
    rows = rows.sort_values("side", ascending=False, kind="stable")  # the encoder first
    return panels.titled(rows.sort_values(places, kind="stable"), *places, "side", "way")


def _drawn(data: pd.DataFrame, x: str, label: str, colour: str) -> panels.Drawing:
    """On a scale of ratios, where an interval cannot reach below one dimension."""
    shown = data.drop(columns="is_final_layer")
    drawing = panels.lines(
        shown.assign(low=shown["low"].clip(lower=1)),
        x,
        (label, "dimensions in use"),
        columns=2,
        log="y",
        colour=colour,
    )
    for axes in drawing.figure.axes:
        axes.yaxis.set_major_locator(style.matplotlib().ticker.LogLocator(subs=(1, 2, 5)))
    return panels.Drawing(drawing.figure, shown.drop(columns=["panel", "over"]))


@figure(
    "models", reads=["geometry"], needs=Needs.IMPORTED_MODELS, title="Dimensions in use, by layer"
)
def models_figure(results: Results) -> panels.Drawing:
    """Dimensions in use (the debiased participation ratio), without special and prompt tokens.

    The curves are before any final norm, and 'norm' is the last layer after it. Standardising gives
    each dimension the same variance, so that a few large ones cannot set the score.
    """
    return _drawn(_dimensions_in_use(results), "layer", "layer (0: embeddings)", "model")


@figure(
    "checkpoints",
    reads=["geometry"],
    needs=Needs.CHECKPOINTS,
    title="Dimensions in use, over training",
)
def checkpoints_figure(results: Results) -> panels.Drawing:
    """Dimensions in use over training, without special and prompt tokens.

    They are those of the last layer, before any final norm.
    """
    steps = pd.DataFrame(map(vars, results.view.imports)).dropna(subset="step")
    last = _dimensions_in_use(results).query("is_final_layer and norm != 'after'")
    data = last.merge(steps.drop(columns="counterpart")).astype({"step": int})
    return _drawn(data, "step", "training step", "run")
