"""Equal rows, which are one observation however often they occur."""

import hashlib
from collections.abc import Iterable

import numpy as np

from isomt.geometry.intervals import units_of


def row_ids(blocks: Iterable[np.ndarray]) -> np.ndarray:
    digests = bytearray()
    for block in blocks:
        for row in np.ascontiguousarray(block):
            digests += hashlib.sha1(row.data, usedforsecurity=False).digest()[:8]
    return np.frombuffer(digests, np.uint64)


def with_repeats_joined(labels: np.ndarray, clouds: list[np.ndarray]) -> np.ndarray:
    """A row that repeats an earlier one, in any of the clouds, takes that one's label."""
    linked = units_of(np.stack([row_ids([cloud]) for cloud in clouds], axis=1))
    return np.asarray(labels[np.unique(linked, return_index=True)[1][linked]])
