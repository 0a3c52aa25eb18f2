"""Step 3: a side that is mostly in another script than its language's."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from isomt.corpus.filtering.steps import SIDES, Step
from isomt.sections import Share
from isomt.specs import Language

if TYPE_CHECKING:
    from polars import DataFrame, Series


class Script(Step):
    name = "script"
    position = 3
    likely_cause = (
        "the sides are swapped, the encoding is wrong, or `languages` needs other scripts"
    )
    notices_swaps = True
    keys = {
        "max_foreign_letters": (
            Share | None,
            Field(
                0.5,
                description="Filter 3 removes a sentence pair if more than this share of either "
                "side's letters are in another script than that side's language uses. `null` "
                "switches the filter off.",
            ),
        )
    }

    def _is_too_foreign(self, sentences: "Series", language: Language) -> np.ndarray:
        from isomt.corpus.letters import native_characters  # the planner has no Polars

        text = sentences.str
        # Counting what is rare is quicker than counting letters.
        letters = text.len_chars() - text.count_matches(r"\P{Alphabetic}")
        foreign = text.count_matches(rf"[\p{{Alphabetic}}--{native_characters(language.scripts)}]")
        return (foreign > self.settings["max_foreign_letters"] * letters).to_numpy()

    def rejects(self, rows: "DataFrame") -> np.ndarray:
        sides = (rows[side] for side in SIDES)
        source, target = map(self._is_too_foreign, sides, self.shard.languages)
        return source | target
