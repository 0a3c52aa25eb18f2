"""Intervals whose unit is the independently trained model. docs/method.md gives the reasons."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from isomt.geometry.intervals import Estimate, mean, units_of
from isomt.specs import Json

_ROUNDING = 1e-12
_POWER, _MOST_SEEDS = 0.8, 1000


def _special() -> Any:
    """Imported on first use, since the planner reads this file too."""
    return import_module("scipy.special")


@dataclass(frozen=True)
class Replicated:
    """A mean over cells and seeds. A replicate is a run, or all runs that share a model."""

    value: float
    models: int
    replicates: int
    model_error: float  # standard errors; this one is NaN where the replicates show no spread
    sentence_error: float

    @property
    def standard_error(self) -> float:
        return math.hypot(self.model_error, self.sentence_error)

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.standard_error)

    @property
    def interval(self) -> tuple[float, float]:
        """95%, or NaN."""
        margin = self.standard_error * _special().stdtrit(self.replicates - 1, 0.975)
        return self.value - margin, self.value + margin

    @property
    def p_value(self) -> float:
        ratio = abs(self.value) / self.standard_error
        return float(2 * _special().stdtr(self.replicates - 1, -ratio))

    def as_columns(self, key: str) -> Json:
        low, high = self.interval
        return {key: self.value, f"{key}_low": low, f"{key}_high": high}

    def seeds_needed(self, seeds: int) -> int | None:
        """For 80% power, if the effect and its spread are as seen with `seeds`."""
        wanted = np.arange(seeds + 1, _MOST_SEEDS + 1)
        freedom = self.replicates * wanted / seeds - 1
        errors = np.hypot(self.model_error * np.sqrt(seeds / wanted), self.sentence_error)
        missed = _special().nctdtr(
            freedom, abs(self.value) / errors, _special().stdtrit(freedom, 0.975)
        )
        return next((int(count) for count in wanted[missed <= 1 - _POWER]), None)


@dataclass(frozen=True)
class Uncertain:
    value: float
    low: float
    high: float
    over: str  # what its interval is over; empty without one

    @property
    def excludes_zero(self) -> bool:
        """False without an interval."""
        return self.low > 0 or self.high < 0

    def as_columns(self, key: str) -> Json:
        return {key: self.value, f"{key}_low": self.low, f"{key}_high": self.high}


def widest_interval(estimates: list[Estimate], independent: str) -> Uncertain:
    """Over trained models where there are several, and else over the `independent` units."""
    effect = over_models(estimates)
    if effect.replicates > 1:  # if they tie there is no interval, and a narrower one would mislead
        return Uncertain(effect.value, *effect.interval, "trained models" * effect.has_interval)
    known = [estimate for estimate in estimates if estimate.is_known]
    low, high = mean(known).interval if known else (math.nan, math.nan)
    return Uncertain(effect.value, low, high, "" if math.isnan(low) else independent)


def over_seeds(values: Iterable[float]) -> Replicated:
    """For one cell's values under each seed."""
    seeds = [Estimate(value, models=frozenset([str(seed)])) for seed, value in enumerate(values)]
    return over_models(seeds)


def interval_of_seeds(values: Iterable[float]) -> tuple[float, float]:
    return over_seeds(values).interval


def _replicates(estimates: list[Estimate]) -> np.ndarray:
    """A number for each, which those have in common that are linked through runs or models."""
    names = [sorted(estimate.models | estimate.runs) for estimate in estimates]
    width = max(map(len, names))
    return units_of(np.array([(own * width)[:width] for own in names]))


def over_models(estimates: list[Estimate]) -> Replicated:
    """By the jackknife over replicates. Those that are NaN, such as a missing side's, drop out."""
    known = [estimate for estimate in estimates if estimate.is_known]
    if not known:
        return Replicated(math.nan, 0, 0, math.nan, math.nan)
    overall, replicates = mean(known), _replicates(known)
    sums = np.bincount(replicates, [estimate.value for estimate in known])
    count, model_error = len(sums), math.nan
    if count > 1:
        without = (sums.sum() - sums) / (len(known) - np.bincount(replicates))
        # Replicates that tie, as a count of dimensions or a BLEU of 0 can, prove no certainty.
        if without.std() > _ROUNDING:
            model_error = math.sqrt((count - 1) * without.var())
    # NaN, and so no interval, where the sentences are in too few documents to tell their noise.
    sentence_error = overall.standard_error if len(overall.influence) else 0.0
    return Replicated(overall.value, len(overall.models), count, model_error, sentence_error)
