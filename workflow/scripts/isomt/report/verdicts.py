"""Judging one claim on some evidence. docs/method.md states the rule that `verdict` applies."""

import math

import numpy as np
from scipy import stats

from isomt.geometry.intervals import Estimate, mean
from isomt.report.claims import Claim
from isomt.report.evidence import Evidence
from isomt.specs import Json

SEEDS_NEEDED = 3
NOT_TESTED: Json = {"cells_holding": 0, "cells": 0, "verdict": "not tested"}
_ROUNDING = 1e-12


def verdict(
    holding: int,
    cells: int,
    intervals: list[tuple[float, float]],
    seeds: int,
    compares_systems: bool,
) -> str:
    if intervals:
        supported = all(low > 0 for low, _ in intervals) and holding > cells / 2
        contradicted = all(high < 0 for _, high in intervals) and holding < cells / 2
    else:
        supported, contradicted = holding == cells, holding == 0
    word = "supported" if supported else "contradicted" if contradicted else "inconclusive"
    return f"{word} in this run only" if compares_systems and seeds < SEEDS_NEEDED else word


def _known(by_seed: dict[str, Estimate]) -> dict[str, Estimate]:
    return {seed: estimate for seed, estimate in by_seed.items() if not math.isnan(estimate.value)}


def _interval_over_seeds(cells: list[dict[str, Estimate]], seeds: list[str]) -> tuple[float, float]:
    effects = []
    for seed in seeds:
        effects.append(np.mean([cell[seed].value for cell in cells]))
    margin = stats.t.ppf(0.975, len(seeds) - 1) * stats.sem(effects)
    return np.mean(effects) - margin, np.mean(effects) + margin


def judge(claim: Claim, evidence: Evidence) -> Json:
    cells = list(filter(None, map(_known, claim.cells(evidence))))
    if not cells:
        return NOT_TESTED
    means = [mean(list(cell.values())) for cell in cells]
    least = -_ROUNDING if claim.ties_hold else _ROUNDING
    holding = sum(estimate.value > least for estimate in means)
    effect = mean(means)
    row: Json = {"cells_holding": holding, "cells": len(cells), "effect": effect.value}
    intervals = []
    if len(effect.influence):
        intervals.append(effect.interval)
        row["low"], row["high"] = intervals[-1]
    seeds = sorted(set.intersection(*map(set, cells)))
    if len(seeds) >= SEEDS_NEEDED:
        intervals.append(_interval_over_seeds(cells, seeds))
        row["seed_low"], row["seed_high"] = intervals[-1]
    word = verdict(holding, len(cells), intervals, len(seeds), claim.compares_systems)
    return row | {"seeds": len(seeds), "verdict": word}
