"""One training's processes, as each sees the others."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
import torch.distributed

_SEEDS_APART = 10_000_019  # more than a training has updates


@dataclass
class Team:
    rank: int = 0
    size: int = 1
    signals: list[int] = field(default_factory=list)  # that this process has received

    @property
    def share(self) -> slice:
        return slice(self.rank, None, self.size)

    def seed_dropout(self, seed: int, updates: int) -> None:
        """Anew for each update, so that a resumed training draws the same."""
        torch.manual_seed(seed + updates + self.rank * _SEEDS_APART)

    def part_of(self, batches: list[np.ndarray], splits_batches: bool) -> list[np.ndarray]:
        """This process's rows of an update. Split batches give all processes equal work."""
        if not splits_batches:
            return batches[self.share]
        return [rows[self.share] for rows in batches if len(rows) > self.rank]

    def add_up(self, tensor: torch.Tensor) -> torch.Tensor:
        if self.size > 1:
            torch.distributed.all_reduce(tensor)
        return tensor

    def gather(self, contribution: Any) -> list[Any]:
        everyones = [contribution] * self.size
        if self.size > 1:
            torch.distributed.all_gather_object(everyones, contribution)
        return everyones

    def wants_to_stop(self) -> bool:
        """The vote is on the CPU, so it does not wait for the device."""
        return bool(self.add_up(torch.tensor(len(self.signals))))
