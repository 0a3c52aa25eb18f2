"""Finding the few rows that lie far from the rest, and warning a caller whose score they decide."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from isomt.errors import IsomtError

_FAR = 10  # times the median row's squared distance from the mean
_FEW_ENOUGH_TO_NAME = 0.15  # of the rows
_NOTABLE_CHANGE, _NOTABLE_FACTOR = 0.01, 0.2
_NOTABLE_SHARE = 0.25  # of the variance
_MOST_NAMED = 20


def few_far_rows(distances: np.ndarray, most: float) -> np.ndarray:
    """The farthest first. There are none if they would be more than the share `most` of all."""
    far = np.flatnonzero(distances > _FAR * np.median(distances))
    return (
        far[np.argsort(-distances[far])] if len(far) <= max(1, most * len(distances)) else far[:0]
    )


def _differ(first: float, second: float) -> bool:
    least = max(_NOTABLE_CHANGE, _NOTABLE_FACTOR * max(abs(first), abs(second)))
    return bool(np.isnan(first) != np.isnan(second) or abs(first - second) > least)


def _in_words(rows: np.ndarray) -> str:
    if len(rows) == 1:
        return f"row {rows[0]} (from 0) holds"
    further = f" and {len(rows) - _MOST_NAMED} more" if len(rows) > _MOST_NAMED else ""
    return f"rows {', '.join(map(str, rows[:_MOST_NAMED]))}{further} (from 0) hold"


def warn_if_decisive(
    distances: Sequence[np.ndarray],
    scores: dict[str, float],
    rescore: Callable[[np.ndarray], Sequence[float]],
) -> None:
    """`distances` are of each cloud's rows. `rescore` gives the scores of the rows in a mask."""
    far = np.unique(np.concatenate([few_far_rows(of, _FEW_ENOUGH_TO_NAME) for of in distances]))
    if not len(far):
        return
    kept = np.ones(len(distances[0]), bool)
    kept[far] = False
    without: Sequence[float] = [np.nan] * len(scores)
    with suppress(IsomtError), warnings.catch_warnings():  # the rest may be constant, or too few
        warnings.simplefilter("ignore")
        without = rescore(kept)
    share = max(of[far].sum() / of.sum() for of in distances)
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
