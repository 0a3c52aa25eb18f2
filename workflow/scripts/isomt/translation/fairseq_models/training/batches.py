"""The binarised training text, and its batches as fairseq would collate them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data import data_utils
from fairseq.data.indexed_dataset import MMapIndexedDataset

from isomt.specs import target_of
from isomt.storage.files import read_json
from isomt.translation.fairseq_models.subwords import PAD
from isomt.translation.fairseq_models.wiring import Wiring
from isomt.translation.training.epochs import Epochs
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


def _batch_sizes(lengths: np.ndarray, tokens: int) -> list[int]:
    batches = data_utils.batch_by_size(
        np.arange(len(lengths)),
        None,
        num_tokens_vec=lengths,
        max_tokens=tokens,
        required_batch_size_multiple=8,
    )
    return list(map(len, batches))


class TrainingData(Epochs):
    def __init__(self, binaries: list[Binaries], training: Training, wiring: Wiring) -> None:
        self._wiring, longest = wiring, min(training.max_positions, training.batch_tokens)
        self._languages = np.array([target_of(of_pair.pair) for of_pair in binaries])
        self._source, self._target = (
            _Sentences([of_pair.dataset("train", side) for of_pair in binaries], longest)
            for side in (0, 1)
        )
        rows = {of_pair.pair: of_pair.rows for of_pair in binaries}
        super().__init__(rows, (self._source.sizes, self._target.sizes), training, _batch_sizes)

    def tokens(self, rows: np.ndarray) -> int:
        return int(self._target.lengths(rows).sum())

    def collate(self, rows: np.ndarray) -> dict[str, Any]:
        rows = rows[np.argsort(-self._source.lengths(rows), kind="stable")]
        pairs = self.pair_of(rows)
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
