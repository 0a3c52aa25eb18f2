"""The paper's Tables 2 to 4, and the same with other estimators."""

import numpy as np
import pandas as pd

from isomt.geometry.intervals import mean
from isomt.report.formats import Column, Table, label_columns
from isomt.report.results import Results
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

_Shown = dict[Column, tuple[str, str]]  # each column's side and metric


def _score_columns(metrics: list[str]) -> _Shown:
    shown = {
        Column(metric, _QUALITY_HEADERS[metric], ".1f"): ("", metric)
        for metric in metrics
        if metric in _QUALITY_HEADERS
    }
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


def _table_of_scores(scores: Scores, metrics: list[str], caption: str) -> Table:
    shown, bold = _score_columns(metrics), set()
    rows: list[Json] = []
    for cells in scores.runs(pooled=True):
        systems = _rows_of_systems(scores, cells, shown)
        for column in shown if len(systems) == 2 else []:
            first, second = (float(format(row[column.key], str(column.format))) for row in systems)
            if first > second or second > first:  # as printed, so that a tie looks like one
                bold.add((len(rows) + (second > first), column.key))
        rows += systems
    if any(row["seeds"] > 1 for row in rows):
        caption += " Means over seeds."
    columns = [*label_columns("experiment", "group", "pair", "system"), *shown]
    return Table(caption, columns, pd.DataFrame(rows), bold)


@table("scores", reads=["quality", "geometry"], needs=Needs.BOTH_SYSTEMS, added=Added.NEVER)
def scores_table(results: Results) -> Table:
    caption = (
        "Translation quality, IsoScore (iso) and intrinsic dimension (ID) of the last encoder and "
        f"decoder layer. The higher of bi and multi is bold; '{POOLED}' pools the pairs. "
        f"{results.evaluated_on}"
    )
    return _table_of_scores(results.scores, results.view.metrics, caption)


@table("estimators", reads=["geometry"])
def estimators(results: Results) -> Table:
    metrics = ["isoscore", "isoscore_matched", DEBIASED, "id", "id_matched"]
    caption = (
        "IsoScore and ID of the last layer: as the paper computes them, at a matched number of "
        f"sentences (@N, the smallest evaluation set's), and debiased (deb). {results.evaluated_on}"
    )
    return _table_of_scores(results.scores, metrics, caption)
