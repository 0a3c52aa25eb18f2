"""Finding the few rows that lie far from the rest, and warning a caller whose score they decide."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

import numpy as np

from isomt.errors import IsomtError

_FAR = 10  # times the median row's squared distance from the mean
_FAR_ALONG_ONE = 9  # times the median deviation, which is six standard deviations of a Gaussian
_MOST_SEARCHES, _FEWEST_LEFT = 3, 8
_FEW_ENOUGH_TO_NAME = 0.15  # of the rows
_NOTABLE_CHANGE, _NOTABLE_FACTOR = 0.01, 0.2
_NOTABLE_SHARE = 0.25  # of the variance
_MOST_NAMED = 20


class Cloud(Protocol):
    @property
    def distances(self) -> np.ndarray: ...

    def along_top_direction(self) -> np.ndarray: ...

    def without(self, kept: np.ndarray) -> "Cloud": ...


def few_far_rows(distances: np.ndarray, most: float) -> np.ndarray:
    """The farthest first. There are none if they would be more than the share `most` of all."""
    far = np.flatnonzero(distances > _FAR * np.median(distances))
    return (
        far[np.argsort(-distances[far])] if len(far) <= max(1, most * len(distances)) else far[:0]
    )


def _stand_out(places: np.ndarray, most: int) -> np.ndarray:
    """In many dimensions, a row can rule one direction and yet be at a usual distance."""
    deviations = np.abs(places - np.median(places))
    far = np.flatnonzero(deviations > _FAR_ALONG_ONE * np.median(deviations))
    return far if len(far) <= most else far[:0]


def _far_rows_of(cloud: Cloud) -> np.ndarray:
    """The farthest may hide others, so the rest are searched again."""
    rows, rest = np.arange(len(cloud.distances)), cloud
    kept, most = np.ones(len(rows), bool), max(2, int(_FEW_ENOUGH_TO_NAME * len(rows)))
    with suppress(IsomtError):  # the rest may be constant
        for _ in range(_MOST_SEARCHES):
            distant = few_far_rows(rest.distances, _FEW_ENOUGH_TO_NAME)
            far = np.union1d(distant, _stand_out(rest.along_top_direction(), most))
            if not 0 < len(far) <= most - (~kept).sum() or kept.sum() - len(far) < _FEWEST_LEFT:
                break
            kept[rows[kept][far]] = False
            rest = cloud.without(kept)
    return rows[~kept]


def _differ(first: float, second: float) -> bool:
    least = max(_NOTABLE_CHANGE, _NOTABLE_FACTOR * max(abs(first), abs(second)))
    return bool(np.isnan(first) != np.isnan(second) or abs(first - second) > least)


def _in_words(rows: np.ndarray) -> str:
    if len(rows) == 1:
        return f"row {rows[0]} (from 0) holds"
    further = f" and {len(rows) - _MOST_NAMED} more" if len(rows) > _MOST_NAMED else ""
    return f"rows {', '.join(map(str, rows[:_MOST_NAMED]))}{further} (from 0) hold"


def warn_if_decisive(
    clouds: Sequence[Cloud],
    scores: dict[str, float],
    rescore: Callable[[np.ndarray], Sequence[float]],
) -> None:
    """`rescore` gives the scores of the rows in a mask."""
    far = np.unique(np.concatenate(list(map(_far_rows_of, clouds))))
    if not len(far):
        return
    kept = np.ones(len(clouds[0].distances), bool)
    kept[far] = False
    without: Sequence[float] = [np.nan] * len(scores)
    with suppress(IsomtError), warnings.catch_warnings():  # the rest may be constant, or too few
        warnings.simplefilter("ignore")
        without = rescore(kept)
    share = max(cloud.distances[far].sum() / cloud.distances.sum() for cloud in clouds)
    if share > _NOTABLE_SHARE or any(map(_differ, scores.values(), without)):
        changes = ", and ".join(
            f"{name} is {rest:.4f} in place of {value:.4f}"
            for (name, value), rest in zip(scores.items(), without, strict=True)
        )
        warnings.warn(
            f"Far from the rest, {_in_words(far)} {share:.1%} of the variance. Without "
            f"{'that row' if len(far) == 1 else 'those rows'}, {changes}.",
            stacklevel=4,
        )
