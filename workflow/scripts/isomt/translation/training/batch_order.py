"""fairseq's order of rows and batches, worked out a chunk at a time.

At the paper's size an epoch has 200 million rows, so no array of that length is wider than 4 bytes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

ROW = np.uint32
Cut = Callable[[np.ndarray, int], list[int]]  # rows' lengths and a batch's tokens, to batch sizes
_ROWS_AT_ONCE = 1 << 17


def chunks(array: np.ndarray) -> Iterator[np.ndarray]:
    return (array[start : start + _ROWS_AT_ONCE] for start in range(0, len(array), _ROWS_AT_ONCE))


def _sort_stably(rows: np.ndarray, sizes: np.ndarray, into: np.ndarray) -> None:
    """A counting sort: `argsort` would take 8 bytes a row for its result alone."""
    bins = int(sizes.max()) + 1
    counts = sum(np.bincount(sizes[chunk], minlength=bins) for chunk in chunks(rows))
    next_place = np.cumsum(counts) - counts
    for chunk in chunks(rows):
        keys = sizes[chunk]
        order, in_chunk = np.argsort(keys, kind="stable"), np.bincount(keys, minlength=bins)
        shift = next_place - (np.cumsum(in_chunk) - in_chunk)
        into[np.arange(len(chunk)) + shift[keys[order]]] = chunk[order]
        next_place += in_chunk


@dataclass(frozen=True)
class Batches:
    rows: np.ndarray
    bounds: np.ndarray  # batch N is rows[bounds[N] : bounds[N + 1]]

    @classmethod
    def of_like_length(
        cls,
        rows: np.ndarray,
        sources: np.ndarray,
        targets: np.ndarray,
        tokens: int,
        seed: int,
        cut: Cut,
    ) -> "Batches":
        """Reorders `rows` in place. `sources` and `targets` hold every row's sizes."""
        np.random.RandomState(seed).shuffle(rows)
        by_target = np.empty_like(rows)
        _sort_stably(rows, targets, into=by_target)
        _sort_stably(by_target, sources, into=rows)
        del by_target
        bounds, start = [np.zeros(1, np.int64)], 0
        while start < len(rows):
            chunk = rows[start : start + max(_ROWS_AT_ONCE, 4 * tokens)]
            batches = cut(np.maximum(sources[chunk], targets[chunk]).astype(np.int64), tokens)
            # Rows after the chunk could still change where its last two batches end.
            settled = batches if start + len(chunk) == len(rows) else batches[:-2]
            bounds.append(start + np.cumsum(settled))
            start = int(bounds[-1][-1])
        return cls(rows, np.concatenate(bounds))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.rows[self.bounds[index] : self.bounds[index + 1]].astype(np.int64)


class Steps(Sequence[list[np.ndarray]]):
    """For each update of an epoch, the rows of each of its batches."""

    def __init__(self, batches: Batches, batches_an_update: int, seed: int) -> None:
        self._batches, self._size = batches, batches_an_update
        self._order = np.random.RandomState(seed).permutation(len(batches))

    def __len__(self) -> int:
        return -(-len(self._order) // self._size)

    def __getitem__(self, step: int) -> list[np.ndarray]:  # type: ignore[override]
        start = range(0, len(self._order), self._size)[step]
        return [self._batches[index] for index in self._order[start : start + self._size]]
