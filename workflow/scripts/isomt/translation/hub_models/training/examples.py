"""A hub model's training text, tokenised when the trainer starts and held as flat arrays."""

from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from isomt.specs import Direction
from isomt.storage.bitext import Pair
from isomt.translation.hub_models.family import HubFamily
from isomt.translation.training.epochs import Epochs
from isomt.translation.training.settings import Training
from isomt.translation.translator import UNSCORED, Example, Tokens


def pairs_in(folder: Path, split: str) -> Iterator[Pair]:
    with (folder / f"{split}.tsv").open(encoding="utf-8", newline="\n") as file:
        for line in file:
            source, target = line.removesuffix("\n").split("\t")
            yield source, target


def _batch_sizes(lengths: np.ndarray, tokens: int) -> list[int]:
    sizes, longest = [0], 0
    for length in lengths.tolist():
        if (sizes[-1] + 1) * (longest := max(longest, length)) > tokens:
            sizes.append(0)
            longest = length
        sizes[-1] += 1
    return sizes


class _Ragged:
    def __init__(self) -> None:
        self.values, self._ends = array("i"), array("q", [0])

    def add(self, row: list[int]) -> None:
        self.values.extend(row)
        self._ends.append(len(self.values))

    def __getitem__(self, row: int) -> list[int]:
        return self.values[self._ends[row] : self._ends[row + 1]].tolist()

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self._ends)


class TrainingExamples(Epochs):
    def __init__(self, family: HubFamily, texts: dict[Path, Direction], training: Training) -> None:
        self._encoder, self._decoder, self._scored = _Ragged(), _Ragged(), _Ragged()
        rows = dict.fromkeys((direction.pair for direction in texts.values()), 0)
        for folder, direction in texts.items():
            for pair in pairs_in(folder, "train"):
                example = family.encode(pair, direction)
                labels = family.labels_to_learn(example, direction)
                self._encoder.add(example.encoder.ids if example.encoder else [])
                self._decoder.add(example.decoder.ids)
                self._scored.add([label for label in labels if label != UNSCORED])
                rows[direction.pair] += 1
        self._scored_sizes, unknown = self._scored.sizes, family.unknown_ids[1]
        is_end_too = unknown == family.tokenizer.eos_token_id
        self.unknown_share = (
            0.0 if is_end_too else float(np.mean(np.array(self._scored.values) == unknown))
        )
        super().__init__(rows, (self._encoder.sizes, self._decoder.sizes), training, _batch_sizes)

    def tokens(self, rows: np.ndarray) -> int:
        return int(self._scored_sizes[rows].sum())

    def example(self, row: int) -> Example:
        """The scored labels are always the last ones."""
        source, target, scored = self._encoder[row], self._decoder[row], self._scored[row]
        labels = [UNSCORED] * (len(target) - len(scored)) + scored
        return Example(
            Tokens(source, range(0)) if source else None, Tokens(target, range(0)), labels
        )
