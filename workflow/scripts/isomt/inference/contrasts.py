"""What a comparison sets against what, and comparisons.tsv, which lists it all."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from isomt.analyses.known import known_metrics, table_with
from isomt.geometry.intervals import Estimate, Score, mean
from isomt.inference.compared import Compared, Readings
from isomt.inference.comparisons import Arm, Comparison, View
from isomt.inference.equal_quality import EqualQuality
from isomt.inference.replicates import over_models
from isomt.inference.scores import DEBIASED, Cell, Scores
from isomt.specs import Json, Metric
from isomt.storage.columns import MAIN
from isomt.storage.features import SIDES
from isomt.storage.files import write_text
from isomt.storage.frames import as_tsv
from isomt.storage.left_out import LeftOut

COLUMNS = (
    *("experiment", "variant", "baseline", "side", "metric", "effect", "low", "high", "models"),
    *("compared", "replicates", "cells", "sentence_low", "sentence_high"),
)


def _compared_metrics() -> list[Metric]:
    return [metric for metric in known_metrics().values() if metric.is_compared]


def comparison_reads() -> list[str]:
    tables = dict.fromkeys(table_with(metric.name) for metric in _compared_metrics())
    return [*tables, "trajectory", "bits"]


def _name(arm: Arm) -> str:
    return f"{arm.variant}/{'+'.join(arm.systems)}"


@dataclass(frozen=True)
class Contrast:
    """`compared` minus `baseline`, in each cell."""

    compared: str
    baseline: str
    cells: list[Cell]
    difference: Callable[[Cell, str, str], Score]  # of a cell, a side and a metric

    def scores(self, side: str, metric: str) -> list[Score]:
        return [self.difference(cell, side, metric) for cell in self.cells]

    def effect(self, side: str, metric: str) -> Estimate:
        return over_models(self.scores(side, metric))


def gap(scores: Scores, comparison: Comparison) -> Contrast:
    cells = scores.cells(comparison)
    return Contrast(_name(comparison.bi), _name(comparison.multi), cells, scores.gap)


def changes(scores: Scores, comparison: Comparison) -> dict[str, Contrast]:
    """Each system that the variant changes, against its own main model."""

    def change(system: str) -> Contrast:
        def difference(cell: Cell, side: str, metric: str) -> Score:
            main = scores.get(replace(cell, variant=MAIN), system, side, metric)
            return scores.get(cell, system, side, metric) - main

        names = f"{comparison.variant}/{system}", f"{MAIN}/{system}"
        return Contrast(*names, scores.cells(comparison), difference)

    arms = {"bi": comparison.bi, "multi": comparison.multi}
    return {system: change(system) for system, arm in arms.items() if arm.variant != MAIN}


def _contrasts(scores: Scores, comparison: Comparison) -> Iterator[Contrast]:
    def change_of_gap(cell: Cell, side: str, metric: str) -> Score:
        main = scores.gap(replace(cell, variant=MAIN), side, metric)
        return scores.gap(cell, side, metric) - main

    yield gap(scores, comparison)
    yield from (changed := changes(scores, comparison)).values()
    if len(changed) == 2:
        names = f"{comparison.variant}/gap", f"{MAIN}/gap"
        yield Contrast(*names, scores.cells(comparison), change_of_gap)


def _row(contrast: Contrast, side: str, metric: str) -> Json:
    known = [score for score in contrast.scores(side, metric) if score.is_known]
    if not known:
        return {}
    effect = over_models(known)
    bounds = zip(("low", "high"), effect.interval, mean(known).estimate().interval, strict=True)
    row: Json = {"compared": contrast.compared, "baseline": contrast.baseline, "side": side}
    for name, over_both, over_sentences in bounds:
        row |= {name: over_both, f"sentence_{name}": over_sentences}
    counts = {"models": effect.models, "replicates": effect.replicates, "cells": len(known)}
    return {**row, "metric": metric, "effect": effect.value, **counts}


def comparison_rows(models: Compared) -> Iterator[Json]:
    scores, at_equal_quality = models.scores, EqualQuality(models)
    for comparison in models.view.comparisons:
        rows = [
            _row(contrast, side, metric.name)
            for contrast in _contrasts(scores, comparison)
            for metric in _compared_metrics()
            for side in (SIDES if metric.is_of_states else [""])
        ]
        if not comparison.is_control:
            equalised = replace(gap(scores, comparison), difference=at_equal_quality.gap)
            for side in SIDES:
                if row := _row(equalised, side, DEBIASED):
                    rows.append(row | {"metric": "isoscore_at_equal_quality"})
        names = {"experiment": comparison.experiment, "variant": comparison.variant}
        yield from (names | row for row in rows if row)


def compare_models(view: View, readings: Readings, output: Path) -> None:
    rows = []
    with suppress(LeftOut):
        rows = list(comparison_rows(Compared(view, readings))) if view.evaluated else []
    write_text(output, as_tsv(pd.DataFrame(rows, columns=COLUMNS)))
