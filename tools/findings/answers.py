"""A contrast's interval over seeds, and its answer by the rule of docs/gap/plan.md."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from findings.measured import NotRun
from isomt.geometry.intervals import Estimate
from isomt.inference.replicates import over_seeds
from isomt.inference.verdicts import corrected

BySeed = Callable[[], pd.Series]


@dataclass(frozen=True)
class Unit:
    digits: int
    negligible: float


SCORE, BLEU, BITS_A_CHARACTER = Unit(3, 0.04), Unit(2, 1), Unit(3, 0.05)


@dataclass(frozen=True)
class Contrast:
    label: str
    by_seed: BySeed
    unit: Unit = SCORE
    is_planned: bool = True


def exploratory(label: str, by_seed: BySeed, unit: Unit = SCORE) -> Contrast:
    return Contrast(label, by_seed, unit, is_planned=False)


def with_interval(value: float, low: float, high: float, digits: int = 3) -> str:
    return f"{value:+.{digits}f} [{low:+.{digits}f}, {high:+.{digits}f}]"


def reached(contrasts: list[Contrast]) -> dict[Contrast, pd.Series]:
    values = {}
    for contrast in contrasts:
        with suppress(NotRun):
            values[contrast] = contrast.by_seed()
    return values


def _answer(effect: Estimate, unit: Unit) -> str:
    low, high = effect.interval
    if low > 0 or high < 0:
        return "yes"
    return "no" if max(-low, high) < unit.negligible else "unsettled"


def answers(contrasts: list[Contrast]) -> dict[Contrast, dict[str, str]]:
    """The table row of each contrast that was reached. ✓ survives Holm's correction over all."""
    by_seed = reached(contrasts)
    effects = {contrast: over_seeds(values) for contrast, values in by_seed.items()}
    planned = {
        contrast: {"p_value": effect.p_value, "verdict": _answer(effect, contrast.unit)}
        for contrast, effect in effects.items()
        if contrast.is_planned
    }
    corrected(list(planned.values()))
    rows = {}
    for contrast, effect in effects.items():
        judged, values = planned.get(contrast, {"verdict": "exploratory"}), by_seed[contrast]
        rows[contrast] = {
            "Contrast": contrast.label,
            "Effect": with_interval(effect.value, *effect.interval, contrast.unit.digits),
            "Seeds above 0": f"{(values > 0).sum()} of {len(values)}",
            "Answer": f"{judged['verdict']}{' ✓' if judged.get('survives_correction') else ''}",
        }
    return rows
