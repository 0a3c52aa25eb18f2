"""The paper's Tables 2 to 4, and the same with other estimators."""

from itertools import product

import numpy as np
import pandas as pd

from isomt.analyses.known import known_metrics
from isomt.geometry.intervals import mean
from isomt.inference.replicates import widest_interval
from isomt.inference.scores import DEBIASED, Cell, Scores
from isomt.report.baselines import EXPLANATION, baseline_columns
from isomt.report.formats import Column, Table, column_of, label_columns
from isomt.report.results import Results, evaluated_on
from isomt.report.views import Added, Needs, table
from isomt.specs import Json, Metric
from isomt.storage.columns import POOLED
from isomt.storage.features import SIDES

_ONE_TRAINING = (
    " That holds for these very models. Another training may differ, so a verdict can still be "
    "inconclusive."
)
_Shown = dict[Column, tuple[str, Metric]]  # each column's side and metric


def _score_columns(scores: Scores, metrics: list[Metric]) -> _Shown:
    shown: dict[str, tuple[Column, str, Metric]] = {}
    for metric in (metric for metric in metrics if not metric.is_of_states):
        for column in (column_of(metric), *baseline_columns(scores, metric.name)):
            shown.setdefault(column.key, (column, "", known_metrics()[column.key]))
    for side, metric in product(SIDES, metrics):
        if metric.is_of_states:
            header = f"{metric.header or metric.name}-{side[:3]}"
            column = Column(f"{metric.name}_{side}", header, metric.format)
            shown[column.key] = column, side, metric
    return {column: (side, metric) for column, side, metric in shown.values()}


def _rows_of_systems(scores: Scores, cells: list[Cell], shown: _Shown) -> list[Json]:
    rows = []
    for system in ("multi", "bi"):
        values = {}
        for column, (side, metric) in shown.items():
            values[column.key] = mean(
                [scores.get(cell, system, side, metric.name) for cell in cells]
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
    is_tested = len(cells) == 1 and scores.has(test := f"{metric}_p_value")
    is_refuted = is_tested and scores.get(cells[0], "bi", side, test).value >= 0.05
    if gaps[0].value * gaps[-1].value <= 0 or is_refuted:
        return False
    return all(gap.excludes_zero and gap.over == over for gap in gaps)


def _marked_table(scores: Scores, names: list[str], caption: str) -> Table:
    metrics = [known_metrics()[name] for name in names]
    shown = _score_columns(scores, metrics)
    bold: set[tuple[int, str]] = set()
    rows: list[Json] = []
    seeds = {len(cells) for cells in scores.across_seeds()}
    has_seeds = max(seeds) > 1
    over = "trained models" if has_seeds else scores.independent
    for cells in scores.across_seeds(pooled=True):
        systems = _rows_of_systems(scores, cells, shown)
        for column in shown if len(systems) == 2 else []:
            (side, metric), printed = shown[column], str(column.format)
            first, second = (row[column.key] for row in systems)
            # As printed, so that a tie looks like one.
            differ = format(first, printed) != format(second, printed)
            if (
                differ
                and not np.isnan(first - second)
                and _is_clear(scores, cells, side, metric.name, over)
            ):
                bold.add((len(rows) + ((second > first) != metric.lower_is_better), column.key))
        rows += systems
    lower = ", ".join(column_of(metric).header for metric in metrics if metric.lower_is_better)
    better = f"higher (for {lower} the lower)" if lower else "higher"
    caption += (
        f" The {better} of bi and multi is bold if the 95% interval over {over} excludes a tie."
    )
    caption += " Values are means over seeds." if has_seeds else _ONE_TRAINING
    caption += f" '{POOLED}' pools the pairs. {evaluated_on(scores.view)}"
    columns = [*label_columns("experiment", "group", "pair", "system"), *shown]
    columns += [Column("seeds", "seeds", "d")] * (len(seeds) > 1)
    return Table(caption, columns, pd.DataFrame(rows), bold)


@table(
    "scores",
    ["quality", "geometry", "metrics"],
    Needs.BOTH_SYSTEMS,
    Added.NEVER,
    title="Translation quality and isotropy",
)
def scores_table(results: Results) -> Table:
    return table_of_scores(results.scores)


def table_of_scores(scores: Scores) -> Table:
    """Of the metrics of its view."""
    names = scores.view.metrics
    metrics = sorted(
        map(known_metrics().__getitem__, names), key=lambda metric: metric.is_of_states
    )
    named = (
        f"{metric.words} ({metric.header})" if metric.words else column_of(metric).header
        for metric in metrics
    )
    layers = " of the last encoder and decoder layer" * metrics[-1].is_of_states
    caption = f"Scores: {', '.join(named)}{layers}."
    if any(baseline_columns(scores, name) for name in names):
        caption += f" {EXPLANATION}"
    return _marked_table(scores, names, caption)


@table("estimators", reads=["geometry"], title="Plain, matched and debiased scores")
def estimators(results: Results) -> Table:
    metrics = ["isoscore", "isoscore_matched", DEBIASED, "id", "id_matched"]
    caption = (
        "IsoScore and ID of the last layer: plain, as in the paper; at a matched number of "
        "sentences (@N, the smallest evaluation set's); and debiased (deb)."
    )
    return _marked_table(results.scores, metrics, caption)
