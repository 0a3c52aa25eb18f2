"""Nearest neighbours among rows, in memory that grows only as their number does."""

import numpy as np

MOST_ROWS = 4000
_ROWS_AT_ONCE = 500


def sample_of(rows: np.ndarray) -> np.ndarray:
    """All of these row numbers, or a fixed sample of MOST_ROWS."""
    return np.sort(np.random.RandomState(0).permutation(rows)[:MOST_ROWS])


def first_of_each(keys: np.ndarray) -> np.ndarray:
    """The rows that repeat no earlier key."""
    return np.unique(keys, axis=0, return_index=True)[1]


def directions_of(points: np.ndarray) -> np.ndarray:
    """At length 1, where the nearest is the one with the highest cosine."""
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return np.asarray(points / np.where(lengths > 0, lengths, 1))


def nearest(points: np.ndarray, count: int, among: np.ndarray | None = None) -> np.ndarray:
    """[point, count] row numbers in `among`, nearest first. By default among the other points."""
    candidates = points if among is None else among
    centre = candidates.mean(axis=0, dtype=np.float64)
    candidates = candidates - centre
    half_squares, found = np.square(candidates).sum(axis=1) / 2, []
    for start in range(0, len(points), _ROWS_AT_ONCE):
        farness = half_squares - (points[start : start + _ROWS_AT_ONCE] - centre) @ candidates.T
        if among is None:
            np.fill_diagonal(farness[:, start:], np.inf)
        found.append(np.argpartition(farness, range(count), axis=1)[:, :count].copy())
    return np.concatenate(found)
