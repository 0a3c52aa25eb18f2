"""The independent unit of each evaluation sentence: its document, or else its run of rows.

Most evaluation sets are running text, in which neighbours resemble one another. Counting them as
independent lowers the debiased score, and makes its interval far too narrow. So a set without
document ids is cut into a few runs, which costs a set of independent rows almost nothing.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from isomt.geometry.intervals import units_of
from isomt.storage.arrays import opened_arrays, save_arrays
from isomt.storage.bitext import read_pairs
from isomt.storage.features import UNITS_FILE, Features, sentence_ids
from isomt.storage.files import read_json

RUNS = 12
_SORTED = 0.9  # the share of runs whose mean length is in order with the next one's
_FEWEST_TO_TELL = 48  # rows


def _is_sorted(lengths: np.ndarray) -> bool:
    """By means, since the set may have been sorted by another measure of length."""
    if len(lengths) < _FEWEST_TO_TELL:
        return False
    steps = np.diff([stretch.mean() for stretch in np.array_split(lengths, RUNS)])
    return bool(max((steps > 0).mean(), (steps < 0).mean()) > _SORTED)


def runs_of(sentences: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each row's run. In a set sorted by length, neighbours share no topic, so rows draw lots."""
    if _is_sorted(lengths):
        return np.asarray(sentences[:, 0] % RUNS, int)
    return np.arange(len(sentences)) * RUNS // len(sentences)


def _rows_in_documents(files: list[Path]) -> Iterator[np.ndarray]:
    """Ids of document, source and target. A name gives one id in any pair and experiment."""
    # But two parts of one pair, whose files share a folder, may each number theirs from 1.
    earlier_uses: Counter[tuple[Path, str]] = Counter()
    for path in files:
        rows = read_json(path)["rows"]
        for name, *sides in rows:
            yield sentence_ids([f"document {name}, {earlier_uses[path.parent, name]}", *sides])
        earlier_uses.update({(path.parent, name) for name, *_ in rows})


def _rows_in_runs(name: str, sentences: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    ids = sentence_ids(f"run {run} of {name}" for run in range(RUNS))
    return np.column_stack([ids[runs_of(sentences, lengths)], sentences])


def _part_in_runs(part: Path) -> np.ndarray:
    """Named by its pair's folder, so that each run has a stretch of every part of the set."""
    pairs = list(read_pairs(part))
    sentences = np.stack([sentence_ids(side) for side in zip(*pairs, strict=True)], axis=1)
    lengths = np.array([len(source + target) for source, target in pairs])
    return _rows_in_runs(part.parent.parent.name, sentences, lengths)


@dataclass(frozen=True)
class Documents:
    unit_of: dict[int, int] = field(default_factory=dict)  # by the sentence's id
    named: frozenset[int] = frozenset()  # the units that are real documents

    @classmethod
    def _of_rows(cls, rows: np.ndarray, named: frozenset[int] = frozenset()) -> "Documents":
        """A sentence that recurs stays with its first unit, or "Thank you" would join all."""
        units, sentences = np.hsplit(rows, [1])
        # Translations go with it, whichever side of whichever pair they are on.
        linked = units_of(sentences)
        first_rows = np.unique(linked, return_index=True)[1]
        of_each = units[first_rows[linked]].repeat(2)
        return cls(dict(zip(sentences.ravel().tolist(), of_each.tolist(), strict=True)), named)

    @classmethod
    def read(cls, id_files: list[Path], parts: list[Path]) -> "Documents":
        """The rows of these parts that have no id, not even from another pair, go into runs."""
        in_documents = list(_rows_in_documents(id_files))
        named = frozenset(int(row[0]) for row in in_documents)
        return cls._of_rows(np.vstack([*in_documents, *map(_part_in_runs, parts)]), named)

    @classmethod
    def beside(cls, files: list[Features]) -> "Documents":
        """As the study saved them beside these files. For a file that stands alone, its runs."""
        if (saved := files[0].path.with_name(UNITS_FILE)).exists():
            with opened_arrays(saved) as arrays:
                return cls(
                    dict(zip(arrays["sentences"].tolist(), arrays["units"].tolist(), strict=True))
                )
        rows = [
            _rows_in_runs(file.path.name, file.sentences, file[f"{file.sides[-1]}_tokens"])
            for file in files
        ]
        return cls._of_rows(np.vstack(rows))

    def save(self, path: Path) -> None:
        sentences, units = np.array(list(self.unit_of.items()), np.uint64).T
        save_arrays(path, {"sentences": sentences, "units": units})

    def count(self, sentences: np.ndarray) -> int:
        """The documents of these rows; or 0, unless most rows are in one."""
        found = [unit for unit in self.in_place_of(sentences)[:, 0].tolist() if unit in self.named]
        return len(set(found)) if len(found) > len(sentences) / 2 else 0

    def in_place_of(self, sentences: np.ndarray) -> np.ndarray:
        """[row, 2] ids of sources and targets, with its unit's id for a row that has one."""
        units = (self.unit_of.get(source) for source, _ in sentences.tolist())
        rows = zip(units, sentences.tolist(), strict=True)
        return np.array([sides if unit is None else [unit] * 2 for unit, sides in rows], np.uint64)


NO_DOCUMENTS = Documents()


@dataclass(frozen=True)
class UnitFiles:
    """Of all of an experiment's pairs, so that its models agree on each sentence's unit."""

    id_files: list[Path]
    parts: list[Path]

    def read(self) -> Documents:
        return Documents.read(self.id_files, self.parts)
