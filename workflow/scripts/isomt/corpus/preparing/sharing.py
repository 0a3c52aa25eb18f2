"""How a group's pairs share their sentences: all of them, or none.

Both number the rows that each corpus keeps, and give -1 for the others.
"""

import hashlib
from itertools import permutations
from pathlib import Path

import numpy as np

from isomt.corpus.sampling import priorities
from isomt.storage import bitext


def _sentence_keys(corpus: Path, column: int) -> np.ndarray:
    keys = bytearray()
    for lines in bitext.line_batches(corpus):
        for line in lines:
            keys += hashlib.blake2b(line.split(b"\t")[column], digest_size=16).digest()
    return np.frombuffer(keys, dtype="S16")


def _joint_rows(keys: np.ndarray, everyones: list[np.ndarray]) -> np.ndarray:
    distinct, kind, shared = np.unique(keys, return_inverse=True, return_counts=True)
    order = np.argsort(kind, kind="stable")
    occurrence = np.empty_like(order)
    occurrence[order] = np.arange(len(order)) - (np.cumsum(shared) - shared)[kind[order]]
    for other in (np.sort(other) for other in everyones if other is not keys):
        counts = np.searchsorted(other, distinct, "right") - np.searchsorted(other, distinct)
        shared = np.minimum(shared, counts)
    joint = (np.cumsum(shared) - shared)[kind] + occurrence
    return np.where(occurrence < shared[kind], joint, -1)


def align(corpora: list[Path], columns: list[int]) -> list[np.ndarray]:
    """Join on the shared sentence, k-th occurrence with k-th. Joined rows get one number."""
    everyones = list(map(_sentence_keys, corpora, columns))
    return [_joint_rows(keys, everyones) for keys in everyones]


def deal_out(corpora: list[Path], columns: list[int], seed: int) -> list[np.ndarray]:
    """A shared sentence goes to one of the corpora that hold it.

    Each holder draws a lot for the sentence, and the lowest wins. So repeats of it go together.
    """
    keys = [wide.view("<u8")[::2].copy() for wide in map(_sentence_keys, corpora, columns)]

    def lots(sentences: np.ndarray, holder: int) -> np.ndarray:
        return priorities(priorities(sentences, seed), holder)

    kept = [np.ones(len(sentences), bool) for sentences in keys]
    for holder, rival in permutations(range(len(keys)), 2):
        sentences = keys[holder]
        is_lost = lots(sentences, rival) < lots(sentences, holder)
        kept[holder] &= ~(is_lost & np.isin(sentences, keys[rival]))
    return [np.where(rows, rows.cumsum() - 1, -1) for rows in kept]
