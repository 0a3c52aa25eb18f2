"""Whether a sentence's nearest neighbour in another language is its translation."""

from itertools import combinations

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.intervals import units_of
from isomt.geometry.metrics import OfSample, metric
from isomt.geometry.neighbours import directions_of, nearest, sample_of

_FEWEST = 8


def _translations(texts: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[2, sentence]: rows of two languages that translate one another, each text only once."""
    meanings = units_of(texts)
    _, in_first, in_second = np.intersect1d(meanings[first], meanings[second], return_indices=True)
    rows = np.stack([first[in_first], second[in_second]])
    differing = np.flatnonzero(texts[rows[0], 0] != texts[rows[1], 0])
    return rows[:, sample_of(differing)]


@metric("retrieval_accuracy", reads=SentenceMeans, header="retrieval")
def retrieval_accuracy(cloud: SentenceMeans) -> OfSample | None:
    """By cosine with each language centred, as the mean over both ways and all two languages."""
    if cloud.languages is None or cloud.texts is None:
        return None
    of_languages = [np.flatnonzero(cloud.languages == name) for name in np.unique(cloud.languages)]
    accuracies, sizes = [], []
    for first, second in combinations(of_languages, 2):
        rows = _translations(cloud.texts, first, second)
        if (size := rows.shape[1]) >= _FEWEST:
            sides = [directions_of(side - side.mean(axis=0)) for side in cloud.points[rows]]
            for queries, candidates in (sides, sides[::-1]):
                accuracies.append(np.mean(nearest(queries, 1, candidates)[:, 0] == np.arange(size)))
            sizes.append(size)
    return OfSample(float(np.mean(accuracies)), min(sizes)) if sizes else None
