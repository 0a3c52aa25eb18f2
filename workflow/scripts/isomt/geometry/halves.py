"""The noise of a score that the jackknife cannot follow, such as a count of dimensions.

A score varies between random halves of the units about as much as between whole samples. A unit's
own id puts it in or out of each half, so two models on the same sentences get the same halves, and
their difference is paired.
"""

import zlib
from collections.abc import Callable

import numpy as np

from isomt.geometry.intervals import Score, are_enough, units_of
from isomt.geometry.points import FEWEST_POINTS

_HALVES = 40
_WIDER = 1.2  # in simulations with six points a dimension, halves vary about an eighth too little
_MIXERS = np.random.RandomState(0).randint(0, 2**63, _HALVES, np.uint64) * np.uint64(2) + np.uint64(
    1
)


def _halves(sentences: np.ndarray) -> np.ndarray:
    """[half, row]: whether the row is in it."""
    units = units_of(sentences)
    ids = np.full(units.max() + 1, np.iinfo(np.uint64).max)
    np.minimum.at(ids, units, sentences[:, 0].astype(np.uint64))
    keys = _MIXERS[:, None] * (ids + np.uint64(1))
    keys = (keys ^ (keys >> np.uint64(32))) * _MIXERS[::-1, None]
    ranks = keys.argsort(axis=1).argsort(axis=1)
    return np.asarray((ranks < len(ids) // 2)[:, units])


def with_noise_of_halves(
    value: float,
    score: Callable[[np.ndarray], float],
    points: np.ndarray,
    sentences: np.ndarray,
    step: float,
) -> Score:
    """The halves stand where a `Score` has rows, so that its sums pair them up."""
    numbers = np.arange(_HALVES, dtype=np.uint64).repeat(2).reshape(-1, 2)
    if not are_enough(np.bincount(units_of(sentences))):
        return Score(value, np.full(_HALVES, np.nan), numbers)
    halves = [points[chosen] for chosen in _halves(sentences)]
    is_usable = all(len(half) >= FEWEST_POINTS and (half != half[0]).any() for half in halves)
    if not is_usable:
        return Score(value)
    scores = np.array(list(map(score, halves)))
    # A score that moves in steps is rounded to one, or a lead of one step could look certain.
    scores += step * np.random.RandomState(zlib.crc32(points[:4].tobytes())).uniform(size=_HALVES)
    return Score(value, _WIDER * (scores - scores.mean()) / np.sqrt(_HALVES - 1), numbers)
