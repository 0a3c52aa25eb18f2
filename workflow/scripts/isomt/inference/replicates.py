"""Intervals whose unit is the independently trained model. docs/method.md gives the reasons."""

import math
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from isomt.geometry.intervals import Estimate, Score, mean, units_of

OVER_MODELS = "trained models"
_ROUNDING = 1e-12
_POWER, _MOST_SEEDS = 0.8, 1000


def _special() -> Any:
    """Imported on first use, since the planner reads this file too."""
    return import_module("scipy.special")


def _replicates(scores: list[Score]) -> np.ndarray:
    """A number for each, which those have in common that are linked through cohorts or models."""
    names = [sorted(score.models | score.cohorts) for score in scores]
    width = max(map(len, names))
    return units_of(np.array([(of_score * width)[:width] for of_score in names]))


def over_models(scores: list[Score]) -> Estimate:
    """By the jackknife over replicates. Those that are NaN, such as a missing side's, drop out."""
    if not (known := [score for score in scores if score.is_known]):
        return Estimate(math.nan, math.nan, math.nan, "")
    overall, replicates = mean(known), _replicates(known)
    sums = np.bincount(replicates, [score.value for score in known])
    count, model_error = len(sums), math.nan
    if count > 1:
        without = (sums.sum() - sums) / (len(known) - np.bincount(replicates))
        # Replicates that tie, as a count of dimensions or a BLEU of 0 can, prove no certainty.
        if without.std() > _ROUNDING:
            model_error = math.sqrt((count - 1) * without.var())
    # NaN, and so no interval, where the sentences are in too few documents to tell their noise.
    sentence_error = overall.standard_error if len(overall.influence) else 0.0
    value, error = overall.value, math.hypot(model_error, sentence_error)
    margin = error * _special().stdtrit(count - 1, 0.975)
    return Estimate(
        value,
        value - margin,
        value + margin,
        "" if math.isnan(error) else OVER_MODELS,
        float(2 * _special().stdtr(count - 1, -abs(value) / error)),
        len(overall.models),
        count,
        model_error,
        sentence_error,
    )


def over_seeds(values: Iterable[float]) -> Estimate:
    """For one cell's values under each seed."""
    seeds = [Score(value, models=frozenset([str(seed)])) for seed, value in enumerate(values)]
    return over_models(seeds)


def widest_interval(scores: list[Score], independent: str) -> Estimate:
    """Over trained models where there are several, and else over the `independent` units."""
    effect = over_models(scores)
    if effect.replicates != 1:  # if they tie there is none, and a narrower one would mislead
        return effect
    fixed = mean([score for score in scores if score.is_known]).estimate(independent)
    return replace(effect, low=fixed.low, high=fixed.high, over=fixed.over)


def seeds_needed(effect: Estimate, seeds: int) -> int | None:
    """For 80% power, if the effect and its spread are as seen with `seeds`."""
    wanted = np.arange(seeds + 1, _MOST_SEEDS + 1)
    freedom = effect.replicates * wanted / seeds - 1
    errors = np.hypot(effect.model_error * np.sqrt(seeds / wanted), effect.sentence_error)
    critical = _special().stdtrit(freedom, 0.975)
    missed = _special().nctdtr(freedom, abs(effect.value) / errors, critical)
    return next((int(count) for count in wanted[missed <= 1 - _POWER]), None)
