"""A pair with a side in the dev set. No config switches this off."""

from typing import TYPE_CHECKING

import numpy as np

from isomt.corpus.filtering.steps import SIDES, Step
from isomt.specs import Json

if TYPE_CHECKING:
    from polars import DataFrame


class DevOverlap(Step):
    name = "dev_overlap"
    position = 2.5
    likely_cause = "`train` and `dev` name the same text"

    @classmethod
    def is_on(cls, chosen: Json) -> bool:
        return True

    def rejects(self, rows: "DataFrame") -> np.ndarray:
        source, target = (rows[side].is_in(self.shard.dev[side].implode()) for side in SIDES)
        return (source | target).to_numpy()
