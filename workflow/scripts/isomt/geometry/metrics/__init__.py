"""The metrics of hidden states. Each file of this folder declares its own, with `@metric`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from isomt.geometry.clouds import SentenceMeans, TwoModels
from isomt.geometry.intervals import Score
from isomt.installation.declarations import instances_in
from isomt.specs import Metric
from isomt.storage.columns import BEFORE_NORM
from isomt.storage.token_moments import TokenMoments

Read = TypeVar("Read", SentenceMeans, TokenMoments, TwoModels)


@dataclass(frozen=True)
class OfSample:
    """A value that rests on `n` rows, and not on all."""

    value: float
    n: int


# A Score adds NAME_low and NAME_high. None leaves the metric out where it does not apply.
Measured = float | Score | OfSample | None


@dataclass(frozen=True, kw_only=True)
class StateMetric(Metric):
    reads: type
    compute: Callable[[Any], Measured]
    noise_of: str | None = None  # the metric whose influences stand for its own


def metric(
    name: str, reads: type[Read], **declared: Any
) -> Callable[[Callable[[Read], Measured]], StateMetric]:
    """`declared` takes the further fields of `StateMetric` and `Metric`, such as `header`."""
    if reads not in (SentenceMeans, TokenMoments, TwoModels):
        raise TypeError(f"the metric '{name}' must read SentenceMeans, TokenMoments or TwoModels")
    return lambda compute: StateMetric(
        name=name, reads=reads, compute=compute, is_of_states=True, **declared
    )


@cache
def state_metrics() -> dict[str, StateMetric]:
    return instances_in(__name__, StateMetric, first=("spread", "explanation", "matched"))


def metrics_of(kind: type) -> list[StateMetric]:
    return [known for known in state_metrics().values() if known.reads is kind]


def scores_of(
    states: SentenceMeans | TokenMoments | TwoModels, names: Iterable[str] | None = None
) -> dict[str, Measured]:
    """By every metric that reads such states, or by the named ones."""
    named = (state_metrics()[name] for name in names or state_metrics())
    return {known.name: known.compute(states) for known in named if isinstance(states, known.reads)}


def suffixed(scores: dict[str, Measured], suffix: str) -> dict[str, Measured]:
    return {name + suffix: score for name, score in scores.items()}


def scores_around_the_norm(
    states: SentenceMeans | TwoModels, suffix: str = ""
) -> dict[str, Measured]:
    """All scores, and where a final norm made these states, those before it too."""
    before = scores_of(states.before_norm) if states.before_norm else {}
    return suffixed(scores_of(states), suffix) | suffixed(before, suffix + BEFORE_NORM)
