"""Seeded samples in bounded memory. A smaller sample is always a subset of a larger one."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from isomt.storage import bitext

_CHUNK = 1 << 20
_NO_ROWS = np.empty(0, np.int64)
_BUCKET_SHIFT = np.uint64(48)


def priorities(rows: np.ndarray, seed: int) -> np.ndarray:
    """A sample is the rows of lowest priority.

    SplitMix64's mixer: it has no ties, and unlike NumPy's generators it will never change.
    """
    mixed = (rows.astype(np.uint64) + np.uint64((seed << 33) + 1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(mixed ^ (mixed >> np.uint64(31)))


class Sample:
    """Exactly `size` of the row numbers below `total`, or all if there are fewer.

    Barring a row that would not have been drawn leaves the sample as it was.
    """

    def __init__(self, total: int, size: int, seed: int, barred: np.ndarray = _NO_ROWS) -> None:
        self._seed, self._barred = seed, barred
        takes_all = size >= total - len(barred)
        self._highest = np.uint64(2**64 - 1) if takes_all else self._kth(total, size)

    def _kth(self, total: int, size: int) -> np.uint64:
        def chunks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for start in range(0, total, _CHUNK):
                rows = np.arange(start, min(start + _CHUNK, total))
                values = priorities(rows[~np.isin(rows, self._barred)], self._seed)
                yield values, (values >> _BUCKET_SHIFT).astype(np.int64)

        counts = np.zeros(1 << 16, np.int64)
        for _, buckets in chunks():
            counts += np.bincount(buckets, minlength=len(counts))
        bucket = np.searchsorted(np.cumsum(counts), size)
        inside = np.sort(
            np.concatenate([values[buckets == bucket] for values, buckets in chunks()])
        )
        return np.uint64(inside[size - counts[:bucket].sum() - 1])

    def holds(self, rows: np.ndarray) -> np.ndarray:
        return (priorities(rows, self._seed) <= self._highest) & ~np.isin(rows, self._barred)


def sample_lines(
    paths: list[Path], size: int, seed: int = 0, total: int | None = None
) -> Iterator[list[bytes]]:
    """A sample of the lines of some bitext files, in their order. Their `total` saves a pass."""
    total = total or sum(len(lines) for path in paths for lines in bitext.line_batches(path))
    sample, start = Sample(total, size, seed), 0
    for path in paths:
        for lines in bitext.line_batches(path):
            yield list(compress(lines, sample.holds(np.arange(start, start + len(lines))).tolist()))
            start += len(lines)
