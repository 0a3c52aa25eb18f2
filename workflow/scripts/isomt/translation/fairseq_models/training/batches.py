"""The training batches of each epoch: fairseq's order, whatever the number of devices."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data.indexed_dataset import MMapIndexedDataset

from isomt.errors import IsomtError
from isomt.specs import target_of
from isomt.storage.files import read_json
from isomt.translation.fairseq_models.subwords import PAD
from isomt.translation.fairseq_models.training.batch_order import ROW, Batches, Steps, chunks
from isomt.translation.fairseq_models.wiring import Wiring
from isomt.translation.training.settings import Training


@dataclass(frozen=True)
class Binaries:
    """One pair's folder of binarised data."""

    folder: Path
    pair: str
    rows: int
    digest: str

    @classmethod
    def open(cls, folder: Path) -> "Binaries":
        return cls(folder, **read_json(folder / "contents.json"))

    def dataset(self, split: str, side: int) -> MMapIndexedDataset:
        language = self.pair.split("-")[side]
        return MMapIndexedDataset(str(self.folder / f"{split}.{self.pair}.{language}"))

    @property
    def dictionary(self) -> Path:
        return self.folder / f"dict.{self.pair.split('-')[0]}.txt"


class _Sentences:
    """The sources or the targets of all pairs, padded a batch at a time and not a row at a time."""

    def __init__(self, datasets: list[MMapIndexedDataset], longest: int) -> None:
        self._datasets = datasets  # they own the memory maps
        self._tokens = [np.frombuffer(data._bin_buffer, data._index.dtype) for data in datasets]
        self._first_rows = np.cumsum([0, *map(len, datasets)])
        # Capped just above the longest usable size, to fit in two bytes.
        self.sizes = np.empty(self._first_rows[-1], np.min_scalar_type(longest + 1))
        for dataset, of_pair in zip(
            datasets, np.split(self.sizes, self._first_rows[1:-1]), strict=True
        ):
            np.minimum(dataset.sizes, longest + 1, out=of_pair, casting="unsafe")

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        return self.sizes[rows].astype(np.int64)

    def padded(self, rows: np.ndarray, pair_of_row: np.ndarray, left: bool) -> np.ndarray:
        sizes = self.lengths(rows)[:, None]
        width = int(sizes.max())
        offsets = np.arange(width) - (width - sizes) * left
        real = (offsets >= 0) & (offsets < sizes)
        batch = np.full(real.shape, PAD, np.int64)
        for pair, tokens in enumerate(self._tokens):
            is_of_pair = pair_of_row == pair
            first_bytes = self._datasets[pair]._index._pointers[
                rows[is_of_pair] - self._first_rows[pair]
            ]
            positions = first_bytes[:, None] // tokens.itemsize + offsets[is_of_pair]
            batch[real & is_of_pair[:, None]] = tokens[positions[real[is_of_pair]]]
        return batch


def temperature_sizes(sizes: np.ndarray, temperature: float) -> np.ndarray:
    """Rows of each pair in an epoch: the same total, shared in proportion to size^(1/T)."""
    weights = (sizes / sizes.max()) ** (1 / temperature)
    return np.asarray(np.rint(sizes.sum() * weights / weights.sum()), np.int64)


class TrainingData:
    def __init__(self, binaries: list[Binaries], training: Training, wiring: Wiring) -> None:
        self._training, self._wiring = training, wiring
        self._languages = np.array([target_of(of_pair.pair) for of_pair in binaries])
        self._longest = min(training.max_positions, training.batch_tokens)
        self._source = _Sentences(
            [of_pair.dataset("train", 0) for of_pair in binaries], self._longest
        )
        self._target = _Sentences(
            [of_pair.dataset("train", 1) for of_pair in binaries], self._longest
        )
        self._pair_ends = np.cumsum([of_pair.rows for of_pair in binaries])
        self._usable_counts = np.array(
            [sum(map(len, self._usable_chunks(pair))) for pair in range(len(binaries))]
        )
        self.too_long = {
            of_pair.pair: of_pair.rows - int(usable)
            for of_pair, usable in zip(binaries, self._usable_counts, strict=True)
        }
        if not self._usable_counts.all():
            raise IsomtError(
                f"A pair has no sentence within {self._longest} tokens; raise `batch_tokens`."
            )
        self._fixed = self._batch(self._all_usable()) if training.temperature == 1 else None

    def _pair_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._pair_ends, rows, side="right")

    def rows_by_pair(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self._pair_of(rows), minlength=len(self._pair_ends))

    def tokens(self, rows: np.ndarray) -> int:
        return int(self._target.lengths(rows).sum())

    def _usable_chunks(self, pair: int) -> Iterator[np.ndarray]:
        start, end = self._pair_ends[pair - 1] if pair else 0, self._pair_ends[pair]
        sides = (chunks(side.sizes[start:end]) for side in (self._source, self._target))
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
        sizes, training = (self._source.sizes, self._target.sizes), self._training
        return Batches.of_like_length(rows, *sizes, training.batch_tokens, training.seed)

    def steps(self, epoch: int) -> Steps:
        training, batches = self._training, self._fixed or self._batch(self._resample(epoch))
        return Steps(batches, training.batches_an_update, training.seed + epoch)

    def collate(self, rows: np.ndarray) -> dict[str, Any]:
        rows = rows[np.argsort(-self._source.lengths(rows), kind="stable")]
        pairs = self._pair_of(rows)
        source, previous, target = self._wiring.arrange(
            self._source.padded(rows, pairs, left=True),
            self._target.padded(rows, pairs, left=False),
        )
        real = np.flatnonzero(target != PAD)
        return {
            "nsentences": len(rows),
            "ntokens": len(real),
            "net_input": {
                "src_tokens": torch.from_numpy(source),
                "src_lengths": torch.from_numpy((source != PAD).sum(axis=1)),
                "prev_output_tokens": torch.from_numpy(previous),
            },
            "target": torch.from_numpy(target),
            "real_positions": torch.from_numpy(real),
            "languages": self._languages[pairs],
        }
