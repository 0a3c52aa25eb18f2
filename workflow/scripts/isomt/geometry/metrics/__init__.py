"""The metrics of hidden states. Each file of this folder declares its own, with `@metric`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from isomt.declarations import instances_in
from isomt.geometry.clouds import SentenceMeans, TwoModels
from isomt.geometry.intervals import Estimate
from isomt.storage.token_moments import TokenMoments

Read = TypeVar("Read", SentenceMeans, TokenMoments, TwoModels)


@dataclass(frozen=True)
class OfSample:
    """A value that rests on `n` rows, and not on all."""

    value: float
    n: int


# An Estimate adds NAME_low and NAME_high. None leaves the metric out where it does not apply.
Score = float | Estimate | OfSample | None


@dataclass(frozen=True)
class Metric:
    name: str
    reads: type
    compute: Callable[[Any], Score]


def metric(name: str, reads: type[Read]) -> Callable[[Callable[[Read], Score]], Metric]:
    if reads not in (SentenceMeans, TokenMoments, TwoModels):
        raise TypeError(f"the metric '{name}' must read SentenceMeans, TokenMoments or TwoModels")
    return lambda compute: Metric(name, reads, compute)


@cache
def _metrics() -> dict[str, Metric]:
    return instances_in(__name__, Metric, first=("spread", "explanation", "matched"))


def scores_of(
    states: SentenceMeans | TokenMoments | TwoModels, names: Iterable[str] | None = None
) -> dict[str, Score]:
    """By every metric that reads such states, or by the named ones."""
    named = (_metrics()[name] for name in names or _metrics())
    return {known.name: known.compute(states) for known in named if isinstance(states, known.reads)}
