"""Looking up the scores of a view's comparisons, with their intervals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isomt.geometry.clouds import noise_of_samples
from isomt.geometry.intervals import Estimate, mean
from isomt.specs import Comparison, Json, View
from isomt.storage.arrays import opened_arrays
from isomt.storage.columns import MAIN, METRIC_COLUMNS, POOLED, WITHOUT_FAR

DEBIASED = "isoscore_debiased"
SERIES_KEYS = ["setting", "group", "system", "seed", "pair", "side"]
_MATCHED = {"isoscore_matched": DEBIASED, "id_matched": "id"}
# A plain score moves less with its sentences than the debiased one, so this is on the safe side.
_NOISE_AS_OF = {"isoscore": DEBIASED, **_MATCHED}


@cache
def _influences(path: Path) -> dict[str, np.ndarray]:
    if not path.exists():
        return {}
    with opened_arrays(path) as archive:
        return dict(archive)


@dataclass(frozen=True)
class Cell:
    """One pair of one group under one seed, where a comparison's bi meets its multi."""

    setting: str
    group: str
    pair: str
    seed: str
    variant: str

    @property
    def pooled(self) -> "Cell":
        return replace(self, pair=POOLED)

    @property
    def run(self) -> str:
        return f"{self.setting}/{self.group}/seed{self.seed}"

    @property
    def place(self) -> Json:
        """The first columns of a table."""
        return {"experiment": self.setting, "group": self.group, "pair": self.pair}


def _cell_of(row: Any) -> Cell:
    return Cell(row.setting, row.group, row.pair, row.seed, row.variant)


class _Key(NamedTuple):
    cell: Cell
    system: str
    side: str
    metric: str
    layer: float | None  # None for the last, and for a score without one


class Scores:
    def __init__(self, frame: pd.DataFrame, view: View, preferred: str = "") -> None:
        """`get` takes a metric with the suffix `preferred`, where a score has one."""
        self.frame = frame.assign(**{key: np.nan for key in METRIC_COLUMNS if key not in frame})
        self.view, self._preferred = view, preferred

    @cached_property
    def without_far_rows(self) -> "Scores | None":
        """None where no cloud has any."""
        has_any = self.frame["metric"].str.endswith(WITHOUT_FAR).any()
        return Scores(self.frame, self.view, WITHOUT_FAR) if has_any else None

    @cached_property
    def final(self) -> pd.DataFrame:
        """The last layer's scores, and those that have no layer."""
        return self.frame[self.frame["is_final_layer"] != "False"]

    def has(self, metric: str) -> bool:
        return bool((self.frame["metric"] == metric).any())

    @cached_property
    def independent(self) -> str:
        """What intervals take to be independent: `documents`, only if every set has them."""
        counts = self.frame.loc[self.frame["metric"] == "documents", "value"]
        return "documents" if len(counts) and counts.all() else "sentences"

    def by_layer(self, metric: str) -> pd.DataFrame:
        """The columns of SERIES_KEYS, `layer`, `value`, and an interval: `low`, `high`, `over`."""
        if not self.has(metric):
            raise LookupError(f"{self.view.name}: no file that it `reads` has the metric {metric}")
        rows = self.frame[self.frame["metric"] == metric]
        values = rows[[*SERIES_KEYS, "layer", "value"]]
        ends = [
            self.get(_cell_of(row), row.system, row.side, metric, row.layer).interval
            for row in rows.itertuples()
        ]
        return values.join(pd.DataFrame(ends, rows.index, ["low", "high"])).assign(
            over=self.independent
        )

    def runs(self, pooled: bool = False, variant: str = MAIN) -> Iterator[list[Cell]]:
        """For each setting, group and pair, in order, its cell under every seed."""
        if variant not in (comparison.variant for comparison in self.view.comparisons):
            raise LookupError(f"{self.view.name} compares no variant '{variant}'")
        of_variant = self.final[self.final["variant"] == variant]
        for (setting, group), rows in of_variant.groupby(["setting", "group"], sort=False):
            present, seeds = set(rows["pair"]), rows["seed"].unique()
            for pair in [*self.view.groups[group], *([POOLED] if pooled else [])]:
                if pair in present:
                    yield [Cell(setting, group, pair, seed, variant) for seed in seeds]

    def cells(self, comparison: Comparison) -> list[Cell]:
        """Each pair of each group, under every seed."""
        runs = self.runs(variant=comparison.variant)
        return [cell for run in runs for cell in run if cell.setting == comparison.setting]

    @cached_property
    def _rows(self) -> dict[_Key, NamedTuple]:
        rows = {}
        for row in self.frame.itertuples():
            cell = _cell_of(row)
            if not np.isnan(row.layer):
                rows[_Key(cell, row.system, row.side, row.metric, row.layer)] = row
            if row.is_final_layer != "False":
                rows[_Key(cell, row.system, row.side, row.metric, None)] = row
        return rows

    def get(
        self, cell: Cell, system: str, side: str, metric: str, layer: int | None = None
    ) -> Estimate:
        """The last layer's unless one is named. NaN where there is no such score."""
        key = _Key(cell, system, side, metric, layer)
        suffix = self._preferred * (key._replace(metric=metric + self._preferred) in self._rows)
        row: pd.Series = self._rows.get(key._replace(metric=metric + suffix))
        if row is None:
            return Estimate(float("nan"))
        influences = _influences(Path(row.folder, "influence.npz" if side else "quality.npz"))
        states = f"{side}|{row.layer:.0f}|" if side else ""
        name = f"{cell.pair}|{states}{_NOISE_AS_OF.get(metric, metric)}{suffix}"
        estimate = Estimate(row.value, models=frozenset([row.weights]), runs=frozenset([cell.run]))
        if name not in influences:
            return estimate
        sentences_of_pair = influences[f"sentences|{cell.pair}"]
        sentences = influences.get(f"sentences|{name}", sentences_of_pair)
        influence = influences[name]
        if metric in _MATCHED:
            influence = influence * noise_of_samples(row.n, len(sentences_of_pair))
        return replace(estimate, influence=influence, sentences=sentences)

    def gap(self, cell: Cell, side: str, metric: str) -> Estimate:
        """bi minus multi."""
        return self.get(cell, "bi", side, metric) - self.get(cell, "multi", side, metric)


def with_interval(key: str, estimates: list[Estimate]) -> Json:
    """Their mean, as the three columns that a table prints in one."""
    estimate = mean(estimates)
    low, high = estimate.interval
    return {key: estimate.value, f"{key}_low": low, f"{key}_high": high}


def seed_sd(values: list[float]) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else np.nan
