"""The training batches of each epoch: fairseq's order, whatever the number of devices."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data import data_utils
from fairseq.data.indexed_dataset import MMapIndexedDataset

from isomt.errors import IsomtError
from isomt.files import read_json
from isomt.specs import Training

_PAD, _EOS = 1, 2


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


class _Side:
    """The sources or the targets of all pairs, padded a batch at a time and not a row at a time."""

    def __init__(self, datasets: list[MMapIndexedDataset]) -> None:
        self._datasets = datasets  # they own the memory maps
        self._tokens = [np.frombuffer(it._bin_buffer, it._index.dtype) for it in datasets]
        self.sizes = np.concatenate([it.sizes for it in datasets])
        self._starts = np.concatenate(
            [it._index._pointers // np.dtype(it._index.dtype).itemsize for it in datasets]
        )

    def padded(self, rows: np.ndarray, pair_of_row: np.ndarray, left: bool) -> np.ndarray:
        sizes = self.sizes[rows, None]
        width = int(sizes.max())
        offsets = np.arange(width) - (width - sizes) * left
        real = (offsets >= 0) & (offsets < sizes)
        positions = self._starts[rows, None] + offsets
        batch = np.full(real.shape, _PAD, np.int64)
        for pair, tokens in enumerate(self._tokens):
            own = real & (pair_of_row == pair)[:, None]
            batch[own] = tokens[positions[own]]
        return batch


def temperature_sizes(sizes: np.ndarray, temperature: float) -> np.ndarray:
    """Rows of each pair in an epoch: the same total, shared in proportion to size^(1/T)."""
    weights = (sizes / sizes.max()) ** (1 / temperature)
    return np.asarray(np.rint(sizes.sum() * weights / weights.sum()), np.int64)


class TrainingData:
    def __init__(self, binaries: list[Binaries], training: Training) -> None:
        self._training = training
        self._source, self._target = (
            _Side([it.dataset("train", side) for it in binaries]) for side in (0, 1)
        )
        self._pair_ends = np.cumsum([it.rows for it in binaries])
        self._lengths = np.maximum(self._source.sizes, self._target.sizes)
        longest = min(training.max_positions, training.batch_tokens)
        self._usable = np.flatnonzero(self._lengths <= longest)
        self._usable_counts = self.rows_by_pair(self._usable)
        self.too_long = {
            it.pair: it.rows - int(count)
            for it, count in zip(binaries, self._usable_counts, strict=True)
        }
        if not self._usable_counts.all():
            raise IsomtError(
                f"A pair has no sentence within {longest} tokens; raise `batch_tokens`."
            )
        self._fixed = self._batch(self._usable) if training.temperature == 1 else None

    def _pair_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._pair_ends, rows, side="right")

    def rows_by_pair(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self._pair_of(rows), minlength=len(self._pair_ends))

    def tokens(self, rows: np.ndarray) -> int:
        return int(self._target.sizes[rows].sum())

    def _batch(self, rows: np.ndarray) -> list[np.ndarray]:
        rows = rows[np.random.RandomState(self._training.seed).permutation(len(rows))]
        for side in (self._target, self._source):
            rows = rows[np.argsort(side.sizes[rows], kind="stable")]
        return list(
            data_utils.batch_by_size(
                rows,
                None,
                num_tokens_vec=self._lengths[rows].astype(np.int64),
                max_tokens=self._training.batch_tokens,
                required_batch_size_multiple=8,
            )
        )

    def _resample(self, epoch: int) -> np.ndarray:
        random = np.random.RandomState([self._training.seed, epoch])
        pairs = np.split(self._usable, np.cumsum(self._usable_counts)[:-1])
        wanted = temperature_sizes(self._usable_counts, self._training.temperature)
        drawn = (np.resize(random.permutation(r), n) for r, n in zip(pairs, wanted, strict=True))
        return np.concatenate(list(drawn))

    def steps(self, epoch: int) -> list[list[np.ndarray]]:
        """For each update of the epoch, the rows of each of its batches."""
        batches = list(self._fixed or self._batch(self._resample(epoch)))
        np.random.RandomState(self._training.seed + epoch).shuffle(batches)
        size = self._training.update_tokens // self._training.batch_tokens
        return [batches[start : start + size] for start in range(0, len(batches), size)]

    def collate(self, rows: np.ndarray) -> dict[str, Any]:
        rows = rows[np.argsort(-self._source.sizes[rows], kind="stable")]
        pairs = self._pair_of(rows)
        target = self._target.padded(rows, pairs, left=False)
        previous = np.roll(target, 1, axis=1)
        previous[:, 0] = _EOS
        previous[target == _PAD] = _PAD
        real = np.flatnonzero(target != _PAD)
        return {
            "nsentences": len(rows),
            "ntokens": len(real),
            "net_input": {
                "src_tokens": torch.from_numpy(self._source.padded(rows, pairs, left=True)),
                "src_lengths": torch.from_numpy(self._source.sizes[rows].astype(np.int64)),
                "prev_output_tokens": torch.from_numpy(previous),
            },
            "target": torch.from_numpy(target),
            "real_positions": torch.from_numpy(real),
        }
