"""The workflow's estimates, for an array of the caller's own."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from isomt.errors import IsomtError
from isomt.geometry.intervals import Estimate, debiased_isoscore
from isomt.geometry.metrics.similarity import debiased_cka
from isomt.geometry.points import FEWEST_POINTS, as_array, check_shape
from isomt.geometry.scores import Spread


@dataclass(frozen=True)
class Interval:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


def _checked(*clouds: Any) -> list[np.ndarray]:
    arrays = list(map(as_array, clouds))
    for array in arrays:
        check_shape(array.shape, array.dtype)
    if len(arrays[0]) != len(arrays[-1]):
        raise IsomtError(
            f"The two need the same rows in the same order, and have {len(arrays[0])} and "
            f"{len(arrays[-1])}."
        )
    return arrays


def _numbered(units: Iterable[Hashable] | None, rows: int) -> np.ndarray:
    labels = list(range(rows) if units is None else getattr(units, "tolist", lambda: units)())
    if len(labels) != rows:
        raise IsomtError(
            f"`units` needs a label for each of the {rows} rows, and has {len(labels)}."
        )
    if any(label is None or str(label) in ("nan", "<NA>") for label in labels):
        raise IsomtError("`units` has a missing label. Give each such row one of its own.")
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    if len(numbers) <= FEWEST_POINTS:
        raise IsomtError(f"An interval needs at least five independent units, not {len(numbers)}.")
    return np.array([[numbers[label]] * 2 for label in labels])


def _debiased(array: np.ndarray, units: np.ndarray) -> Estimate:
    Spread.of(array).warn_of_far_point()
    return debiased_isoscore(array, units)


def _as_interval(found: Estimate) -> Interval:
    return Interval(found.value, *map(float, found.interval))


def estimate(points: Any, units: Iterable[Hashable] | None = None) -> Interval:
    """The debiased IsoScore of the rows. Rows with one label in `units` are not independent."""
    (array,) = _checked(points)
    return _as_interval(_debiased(array, _numbered(units, len(array))))


def compare(a: Any, b: Any, units: Iterable[Hashable] | None = None) -> Interval:
    """a's debiased IsoScore minus b's, where row i of each is of the same sentence."""
    first, second = _checked(a, b)
    numbers = _numbered(units, len(first))
    return _as_interval(_debiased(first, numbers) - _debiased(second, numbers))


def cka(a: Any, b: Any) -> float:
    """Debiased linear CKA, where row i of each is of the same sentence. 1 is the same layout."""
    return debiased_cka(*_checked(a, b))
