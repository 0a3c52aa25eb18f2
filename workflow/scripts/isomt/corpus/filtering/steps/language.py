"""Step 5: a side that the identifier takes for another language."""

from typing import TYPE_CHECKING

import numpy as np

from isomt.corpus.filtering.steps import SIDES, Step
from isomt.specs import Json

if TYPE_CHECKING:
    from polars import DataFrame


class WrongLanguage(Step):
    name = "language"
    position = 5
    likely_cause = "the sides are swapped, or the text is in another language"
    notices_swaps = True

    @classmethod
    def is_on(cls, chosen: Json) -> bool:
        return bool(chosen.get("language_id"))

    def rejects(self, rows: "DataFrame") -> np.ndarray:
        wrong, identifier = np.zeros(len(rows), bool), self.shard.identifier
        assert identifier
        for side, language in zip(SIDES, self.shard.languages, strict=True):
            undecided = ~wrong
            wrong[undecided] = ~identifier.says(rows[side].filter(undecided).to_list(), language)
        return wrong
