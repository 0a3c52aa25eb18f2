"""Which document each evaluation sentence is from, so that intervals can count documents."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from isomt.geometry.intervals import units_of
from isomt.storage.features import sentence_ids
from isomt.storage.files import read_json

FEWEST_DOCUMENTS = 10  # with fewer, the debiased score itself is unsound


def _numbered_rows(files: list[Path]) -> Iterator[np.ndarray]:
    """Ids of document, source and target. A name gives one id in any pair and experiment."""
    # But two parts of one pair, whose files share a folder, may each number theirs from 1.
    earlier_uses: Counter[tuple[Path, str]] = Counter()
    for path in files:
        rows = read_json(path)["rows"]
        for name, *sides in rows:
            yield sentence_ids([f"document {name}, {earlier_uses[path.parent, name]}", *sides])
        earlier_uses.update({(path.parent, name) for name, *_ in rows})


@dataclass(frozen=True)
class Documents:
    of_sentence: dict[int, int] = field(default_factory=dict)

    @classmethod
    def read(cls, files: list[Path]) -> "Documents":
        """A sentence that recurs stays with its first document, or "Thank you" would join all."""
        if not (rows := list(_numbered_rows(files))):
            return cls()
        documents, sentences = np.hsplit(np.stack(rows), [1])
        # Translations go with it, whichever side of whichever pair they are on.
        units = units_of(sentences)
        first_rows = np.unique(units, return_index=True)[1]
        of_each = documents[first_rows[units]].repeat(2)
        return cls(dict(zip(sentences.ravel().tolist(), of_each.tolist(), strict=True)))

    def _of_rows(self, sentences: np.ndarray) -> list[int | None]:
        known = self.of_sentence
        return [known.get(source, known.get(target)) for source, target in sentences.tolist()]

    def count(self, sentences: np.ndarray) -> int:
        """The documents that are used for these rows: all, or none."""
        found = self._of_rows(sentences)
        documents = len(set(found) - {None})
        # Another pair's ids may happen to cover a few of the rows.
        covers_most = found.count(None) < len(found) / 2
        return documents if documents >= FEWEST_DOCUMENTS and covers_most else 0

    def in_place_of(self, sentences: np.ndarray) -> np.ndarray:
        """[row, 2] ids of sources and targets, with its document's id for a row that has one."""
        if not self.count(sentences):
            return sentences
        rows = zip(self._of_rows(sentences), sentences.tolist(), strict=True)
        return np.array([own if found is None else [found] * 2 for found, own in rows], np.uint64)


NO_DOCUMENTS = Documents()
