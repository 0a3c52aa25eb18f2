"""The rows of each epoch's batches, whatever the number of devices. Rows run on over the pairs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from isomt.errors import IsomtError
from isomt.translation.training.batch_order import ROW, Batches, Cut, Steps, chunks
from isomt.translation.training.settings import Training


def temperature_sizes(sizes: np.ndarray, temperature: float) -> np.ndarray:
    """Rows of each pair in an epoch: the same total, shared in proportion to size^(1/T)."""
    weights = (sizes / sizes.max()) ** (1 / temperature)
    return np.asarray(np.rint(sizes.sum() * weights / weights.sum()), np.int64)


class Epochs(ABC):
    def __init__(
        self,
        rows: dict[str, int],
        sizes: tuple[np.ndarray, np.ndarray],
        training: Training,
        cut: Cut,
    ) -> None:
        """`rows` counts each pair's, and `sizes` has every source's and every target's tokens."""
        self._sizes, self._training, self._cut = sizes, training, cut
        self._longest = min(training.max_positions, training.batch_tokens)
        self._pair_ends = np.cumsum(list(rows.values()))
        self._usable_counts = np.array(
            [sum(map(len, self._usable_chunks(pair))) for pair in range(len(rows))]
        )
        self.too_long = {
            pair: rows[pair] - int(usable)
            for pair, usable in zip(rows, self._usable_counts, strict=True)
        }
        if not self._usable_counts.all():
            raise IsomtError(
                f"A pair has no sentence within {self._longest} tokens; raise `batch_tokens`."
            )
        self._fixed = self._batch(self._all_usable()) if training.temperature == 1 else None

    @abstractmethod
    def tokens(self, rows: np.ndarray) -> int:
        """Those that the loss is over."""

    def pair_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._pair_ends, rows, side="right")

    def rows_by_pair(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.pair_of(rows), minlength=len(self._pair_ends))

    def _usable_chunks(self, pair: int) -> Iterator[np.ndarray]:
        start, end = self._pair_ends[pair - 1] if pair else 0, self._pair_ends[pair]
        sides = (chunks(sizes[start:end]) for sizes in self._sizes)
        for sources, targets in zip(*sides, strict=True):
            yield start + np.flatnonzero(np.maximum(sources, targets) <= self._longest)
            start += len(sources)

    def _usable(self, *pairs: int) -> np.ndarray:
        rows, filled = np.empty(self._usable_counts[list(pairs)].sum(), ROW), 0
        for pair in pairs:
            for chunk in self._usable_chunks(pair):
                rows[filled : filled + len(chunk)] = chunk
                filled += len(chunk)
        return rows

    def _all_usable(self) -> np.ndarray:
        return self._usable(*range(len(self._pair_ends)))

    def _resample(self, epoch: int) -> np.ndarray:
        random = np.random.RandomState([self._training.seed, epoch])
        wanted = temperature_sizes(self._usable_counts, self._training.temperature)
        drawn = np.empty(wanted.sum(), ROW)
        for pair, share in enumerate(np.split(drawn, np.cumsum(wanted)[:-1])):
            rows = self._usable(pair)
            random.shuffle(rows)
            for start in range(0, len(share), len(rows)):  # a small pair is repeated
                share[start : start + len(rows)] = rows[: len(share) - start]
        return drawn

    def _batch(self, rows: np.ndarray) -> Batches:
        sizes, training = self._sizes, self._training
        return Batches.of_like_length(rows, *sizes, training.batch_tokens, training.seed, self._cut)

    def steps(self, epoch: int) -> Steps:
        training, batches = self._training, self._fixed or self._batch(self._resample(epoch))
        return Steps(batches, training.batches_an_update, training.seed + epoch)
