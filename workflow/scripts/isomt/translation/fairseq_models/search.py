"""Beam search in which each sentence has its own limit, so that batches can be joined."""

import math
from typing import Any

import torch
from fairseq.search import BeamSearch


class LimitedSearch(BeamSearch):
    def __init__(self, dictionary: Any, limits: list[int], device: torch.device) -> None:
        super().__init__(dictionary)
        self._limits, self._steps = torch.tensor(limits, device=device), set(limits)

    def step(
        self, step: int, lprobs: torch.Tensor, scores: Any, tokens: Any, rows: torch.Tensor
    ) -> Any:
        if step in self._steps:
            must_end = (self._limits[rows] <= step)[:, None, None]
            lprobs[:, :, : self.eos].masked_fill_(must_end, -math.inf)
            lprobs[:, :, self.eos + 1 :].masked_fill_(must_end, -math.inf)
        return super().step(step, lprobs, scores)
