"""A baseline that learns nothing: each source gets the translation of the nearest training source.

"Two dogs run."  ->  the target of "Two brown dogs run outside."
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from isomt.corpus.sampling import sample_lines
from isomt.storage import bitext
from isomt.storage.files import read_json, write_json
from isomt.text.words import WORD_OR_MARK

MOST_PAIRS = 300_000  # searched; a larger training set is sampled
_LONGEST_SOURCE = 1000  # characters compared
_COSINES_AT_ONCE = 1 << 23


def _nearest_rows(known: list[str], wanted: list[str]) -> Iterator[int]:
    """By the cosine of their words' TF-IDF vectors. A tie goes to the first."""
    vectorizer = TfidfVectorizer(token_pattern=WORD_OR_MARK, dtype=np.float32)
    by_word = vectorizer.fit_transform(source[:_LONGEST_SOURCE] for source in known).T.tocsr()
    for batch in bitext.batched(wanted, max(1, _COSINES_AT_ONCE // len(known))):
        yield from (vectorizer.transform(batch) @ by_word).toarray().argmax(axis=1)


def look_up(training_set: Path, size: int, sources: list[str]) -> list[str]:
    """`size` is the number of pairs in the training set."""
    sampled = sample_lines([training_set], MOST_PAIRS, total=size)
    known, targets = bitext.columns([line for lines in sampled for line in lines])
    return [targets[row] for row in _nearest_rows(known, sources)]


def look_up_translations(
    pairs: list[str],
    training_sets: list[Path],
    training_records: list[Path],
    evaluation_sets: list[Path],
    output: Path,
) -> None:
    found = {}
    for index, pair in enumerate(pairs):
        size = read_json(training_records[index])["pairs"]
        sources = [source for source, _ in bitext.read_pairs(evaluation_sets[index])]
        found[pair] = {
            "method": f"TF-IDF of words|searched:{min(size, MOST_PAIRS)} of {size}",
            "translations": look_up(training_sets[index], size, sources),
        }
    write_json(output, found)
