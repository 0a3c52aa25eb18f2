"""Step 6 in half precision, with the decisions of float32."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

import numpy as np
import torch

from isomt.jobs.devices import DTYPES, precision_on
from isomt.storage.bitext import Pair

_MARGIN = 0.01  # above the largest error that was measured, even in a narrow encoder


@dataclass(frozen=True)
class Arithmetic:
    device: str = "cpu"
    precision: str = "fp32"
    threshold: float = 0.5

    def cosines(self, score: Callable[[list[Pair]], np.ndarray], pairs: list[Pair]) -> np.ndarray:
        """Pairs near the threshold are scored again in float32, as are any that overflowed."""
        if (precision := precision_on(self.device, self.precision)) == "fp32":
            return score(pairs)
        with torch.autocast(self.device, DTYPES[precision]):
            cosines = score(pairs)
        is_close = ~(np.abs(cosines - self.threshold) >= _MARGIN)
        if is_close.any():
            cosines[is_close] = score(list(compress(pairs, is_close)))
        return cosines
