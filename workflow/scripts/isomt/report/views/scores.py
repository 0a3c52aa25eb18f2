"""The paper's Tables 2 to 4, and the same with other estimators."""

import numpy as np
import pandas as pd

from isomt.geometry.intervals import mean
from isomt.report.baselines import EXPLANATION, baseline_columns
from isomt.report.formats import WITHIN_NOISE, Column, Table, label_columns
from isomt.report.replication import widest_interval
from isomt.report.results import Results, evaluated_on
from isomt.report.scores import DEBIASED, Cell, Scores
from isomt.report.views import Added, Needs, table
from isomt.specs import Json
from isomt.storage.columns import POOLED
from isomt.storage.features import SIDES

_QUALITY_HEADERS = {"bleu": "BLEU", "chrf": "chrF"}
GEOMETRY_HEADERS = {
    "isoscore": "iso",
    "id": "ID",
    DEBIASED: "deb",
    "isoscore_matched": "iso@N",
    "id_matched": "ID@N",
}
_NAMES = {
    "isoscore": "plain IsoScore",
    "id": "intrinsic dimension",
    DEBIASED: "debiased IsoScore",
    "isoscore_matched": "plain IsoScore at a matched size",
    "id_matched": "intrinsic dimension at a matched size",
}

_Shown = dict[Column, tuple[str, str]]  # each column's side and metric


def _score_columns(scores: Scores, metrics: list[str]) -> _Shown:
    shown: _Shown = {}
    for metric in filter(_QUALITY_HEADERS.__contains__, metrics):
        shown[Column(metric, _QUALITY_HEADERS[metric], ".1f")] = ("", metric)
        shown |= {column: ("", column.key) for column in baseline_columns(scores, metric)}
    for side in SIDES:
        for metric in filter(GEOMETRY_HEADERS.__contains__, metrics):
            header = f"{GEOMETRY_HEADERS[metric]}-{side[:3]}"
            shown[Column(f"{metric}_{side}", header, ".3f")] = (side, metric)
    return shown


def _rows_of_systems(scores: Scores, cells: list[Cell], shown: _Shown) -> list[Json]:
    rows = []
    for system in ("multi", "bi"):
        values = {}
        for column, (side, metric) in shown.items():
            values[column.key] = mean(
                [scores.get(cell, system, side, metric) for cell in cells]
            ).value
        if not np.isnan(list(values.values())).all():
            rows.append({**cells[0].place, "system": system, **values, "seeds": len(cells)})
    return rows


def _is_clear(scores: Scores, cells: list[Cell], side: str, metric: str, over: str) -> bool:
    """By the interval that the caption names, and also without any far rows."""
    gaps = [
        widest_interval([shown.gap(cell, side, metric) for cell in cells], scores.independent)
        for shown in filter(None, (scores, scores.without_far_rows))
    ]
    p_value = scores.get(cells[0], "bi", side, f"{metric}_p_value").value
    if gaps[0].value * gaps[-1].value <= 0 or (len(cells) == 1 and p_value >= 0.05):
        return False
    return all(gap.excludes_zero and gap.over == over for gap in gaps)


def _table_of_scores(scores: Scores, metrics: list[str], caption: str) -> Table:
    shown = _score_columns(scores, metrics)
    bold: set[tuple[int, str]] = set()
    within_noise: set[tuple[int, str]] = set()
    rows: list[Json] = []
    seeds = {len(cells) for cells in scores.runs()}
    has_seeds = max(seeds) > 1
    over = "trained models" if has_seeds else scores.independent
    for cells in scores.runs(pooled=True):
        systems = _rows_of_systems(scores, cells, shown)
        for column in shown if len(systems) == 2 else []:
            first, second = (float(format(row[column.key], str(column.format))) for row in systems)
            if first > second or second > first:  # as printed, so that a tie looks like one
                marks = bold if _is_clear(scores, cells, *shown[column], over) else within_noise
                marks.add((len(rows) + (second > first), column.key))
        rows += systems
    caption += (
        f" The higher of bi and multi is bold, or has {WITHIN_NOISE} if the difference is not "
        f"shown to exceed its noise (95%, over {over}{', for these models' * (not has_seeds)}); "
        f"'{POOLED}' pools the pairs.{' Means over seeds.' * has_seeds} {evaluated_on(scores.view)}"
    )
    columns = [*label_columns("experiment", "group", "pair", "system"), *shown]
    columns += [Column("seeds", "seeds", "d")] * (len(seeds) > 1)
    return Table(caption, columns, pd.DataFrame(rows), bold, within_noise=within_noise)


@table("scores", reads=["quality", "geometry"], needs=Needs.BOTH_SYSTEMS, added=Added.NEVER)
def scores_table(results: Results) -> Table:
    metrics = results.view.metrics
    named = [*filter(None, map(_QUALITY_HEADERS.get, metrics))]
    named += [f"{_NAMES[own]} ({GEOMETRY_HEADERS[own]})" for own in metrics if own in _NAMES]
    layers = " of the last encoder and decoder layer" if _NAMES.keys() & set(metrics) else ""
    caption = f"Scores: {', '.join(named)}{layers}."
    if any(baseline_columns(results.scores, metric) for metric in metrics):
        caption += f" {EXPLANATION}"
    return _table_of_scores(results.scores, metrics, caption)


@table("estimators", reads=["geometry"])
def estimators(results: Results) -> Table:
    metrics = ["isoscore", "isoscore_matched", DEBIASED, "id", "id_matched"]
    caption = (
        "IsoScore and ID of the last layer: plain, as in the paper; at a matched number of "
        "sentences (@N, the smallest evaluation set's); and debiased (deb)."
    )
    return _table_of_scores(results.scores, metrics, caption)
