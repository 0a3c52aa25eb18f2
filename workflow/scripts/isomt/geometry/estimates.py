"""The workflow's estimates, for an array of the caller's own."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from isomt.errors import IsomtError
from isomt.geometry import scores
from isomt.geometry.cka import debiased_cka
from isomt.geometry.intervals import Estimate, Score, are_enough, debiased_isoscore
from isomt.geometry.outliers import warn_if_decisive
from isomt.geometry.points import Centring, as_array, blocks_of, check_shape
from isomt.geometry.repeats import with_repeats_joined
from isomt.geometry.study_features import StudyFeatures


def _checked(*clouds: Any) -> list[np.ndarray]:
    arrays = list(map(as_array, clouds))
    for array in arrays:
        check_shape(array.shape, array.dtype)
        Centring.of(blocks_of(array))  # names NaNs, which would pass for repeats
    if len(arrays[0]) != len(arrays[-1]):
        raise IsomtError(
            f"The two arrays need the same rows in the same order, but one has {len(arrays[0])} "
            f"rows and the other has {len(arrays[-1])}."
        )
    return arrays


def numbered(units: Iterable[Hashable], rows: int, argument: str = "units") -> np.ndarray:
    labels = list(getattr(units, "tolist", lambda: units)())
    if len(labels) != rows:
        raise IsomtError(
            f"`{argument}` needs a label for each of the {rows} rows, and has {len(labels)}."
        )
    if any(label is None or str(label) in ("nan", "<NA>") for label in labels):
        raise IsomtError(f"`{argument}` has a missing label. Give each such row one of its own.")
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return np.array([numbers[label] for label in labels])


def _carried_units(clouds: Sequence[Any]) -> np.ndarray | None:
    of_a_study = [cloud for cloud in clouds if isinstance(cloud, StudyFeatures)]
    carried = next((cloud.units for cloud in of_a_study if cloud.units is not None), None)
    if of_a_study and carried is None:
        raise IsomtError(
            "These features have lost their units, the labels that say which rows belong together "
            "(as in one document), in a step that may have reordered the rows. Pass `units=`, "
            "taking the labels from the `.units` of the array that `study.features` returned. If "
            "that array had none, run the study to its end."
        )
    return carried


def _with_units(
    clouds: Sequence[Any], units: Iterable[Hashable] | None
) -> tuple[list[np.ndarray], np.ndarray]:
    """The checked arrays, and a number from 0 for each row's unit."""
    arrays = _checked(*clouds)
    numbers = _carried_units(clouds) if units is None else None
    if numbers is None:
        rows = len(arrays[0])
        numbers = with_repeats_joined(
            np.arange(rows) if units is None else numbered(units, rows), arrays
        )
    _, numbers, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
    if not are_enough(sizes):
        raise IsomtError(
            "This needs at least five independent units, such as documents, and the four largest "
            f"must not hold nearly all the rows. There are {len(sizes)}, with equal rows counted "
            "as one. Add rows from other documents, or check `units`."
        )
    return arrays, numbers


def _debiased(array: np.ndarray, units: np.ndarray) -> Score:
    return debiased_isoscore(array, np.c_[units, units])


def _warn_of_far_rows(
    name: str,
    value: float,
    score: Callable[..., float],
    arrays: list[np.ndarray],
    units: np.ndarray,
) -> None:
    """`score` takes the arrays and then their units."""

    def rescore(kept: np.ndarray) -> list[float]:
        _, numbers = np.unique(units[kept], return_inverse=True)
        return [score(*(array[kept] for array in arrays), numbers)]

    warn_if_decisive(list(map(scores.Spread.of, arrays)), {name: value}, rescore)


def _gap(first: np.ndarray, second: np.ndarray, units: np.ndarray) -> Score:
    return _debiased(first, units) - _debiased(second, units)


def isoscore(points: Any, debias: bool = False) -> float:
    """How evenly the rows of `points` use their dimensions, from 0 (one direction) to 1 (all).

    The plain score reads low with few points. `debias` gives the value of `estimate` instead, which
    may stray a little outside 0 to 1. Far outside, it is NaN.
    """
    return estimate(points).value if debias else scores.isoscore(points)


def estimate(points: Any, units: Iterable[Hashable] | None = None) -> Estimate:
    """The debiased IsoScore of the rows. Rows with one label in `units` are not independent."""
    (array,), numbers = _with_units([points], units)
    score = _debiased(array, numbers)
    name = "the debiased IsoScore"
    _warn_of_far_rows(name, score.value, lambda *rest: _debiased(*rest).value, [array], numbers)
    return score.estimate("units")


def compare(a: Any, b: Any, units: Iterable[Hashable] | None = None) -> Estimate:
    """a's debiased IsoScore minus b's, where row i of each is of the same sentence."""
    (first, second), numbers = _with_units([a, b], units)
    gap, name = _gap(first, second, numbers), "the difference"
    _warn_of_far_rows(name, gap.value, lambda *rest: _gap(*rest).value, [first, second], numbers)
    return gap.estimate("units")


def cka(a: Any, b: Any, units: Iterable[Hashable] | None = None) -> float:
    """Debiased linear CKA, where row i of each is of the same sentence. 1 is the same layout."""
    (first, second), numbers = _with_units([a, b], units)
    value = debiased_cka(first, second, numbers)
    _warn_of_far_rows("CKA", value, debiased_cka, [first, second], numbers)
    return value
