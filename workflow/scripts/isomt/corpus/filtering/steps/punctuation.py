"""Step 1: a side that is mostly punctuation."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from isomt.corpus.filtering.steps import SIDES, Step
from isomt.sections import Share

if TYPE_CHECKING:
    from polars import DataFrame

_MARKS = r"[\p{P}[:punct:]]"  # ASCII's $, + and the like are symbols to Unicode


class Punctuation(Step):
    name = "punctuation"
    position = 1
    likely_cause = "the files or columns do not hold sentences"
    keys = {
        "max_punctuation": (
            Share | None,
            Field(
                0.5,
                description="Filter 1 removes a sentence pair if more than this share of either "
                "side's characters are punctuation. `null` switches the filter off.",
            ),
        )
    }

    def rejects(self, rows: "DataFrame") -> np.ndarray:
        limit, texts = self.settings["max_punctuation"], (rows[side].str for side in SIDES)
        source, target = (text.count_matches(_MARKS) > limit * text.len_chars() for text in texts)
        return (source | target).to_numpy()
