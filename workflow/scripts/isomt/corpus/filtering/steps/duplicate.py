"""Step 2: a pair that repeats an earlier one. All copies of a pair are in one shard."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from isomt.corpus.filtering.steps import Step

if TYPE_CHECKING:
    from polars import DataFrame


def _hashes(rows: "DataFrame") -> np.ndarray:
    """128 bits stand for the text."""
    pairs = rows["source"] + "\t" + rows["target"]
    return np.stack([pairs.hash(seed).to_numpy() for seed in (1, 2)])


class Duplicate(Step):
    name = "duplicate"
    position = 2
    likely_cause = "the same text is listed many times"
    keys = {
        "deduplicate": (
            bool,
            Field(
                True,
                description="Filter 2 keeps only the first copy of a sentence pair that occurs "
                "several times. `false` switches the filter off.",
            ),
        )
    }

    @cached_property
    def _repeats(self) -> np.ndarray:
        """Their row numbers, in order."""
        batches = [(rows["row"].to_numpy(), _hashes(rows)) for rows in self.shard.batches()]
        numbers, hashes = map(np.hstack, zip(*batches, strict=True))
        del batches
        order = np.lexsort(hashes)  # stable, so the earliest row leads its equals
        hashes = hashes[:, order]
        return np.sort(numbers[order[1:][(hashes[:, 1:] == hashes[:, :-1]).all(axis=0)]])

    def rejects(self, rows: "DataFrame") -> np.ndarray:
        numbers = rows["row"].to_numpy()
        return self._repeats.searchsorted(numbers, "right") > self._repeats.searchsorted(numbers)
