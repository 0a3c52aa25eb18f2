"""What the training loop needs of a model. It knows no library but PyTorch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from isomt.jobs.devices import precision_on
from isomt.specs import Json
from isomt.translation.fast_cpu import NARROWEST
from isomt.translation.training.attempt import Machine
from isomt.translation.training.epochs import Epochs
from isomt.translation.translator import Example, Translator

Step = list[np.ndarray]  # the batches of one update, each as its rows of the training data


def training_precision(machine: Machine, width: int) -> str:
    if (machine.device, machine.precision) == ("cpu", "mixed") and width < NARROWEST:
        return "fp32"
    return precision_on(machine.device, machine.precision)


@dataclass(frozen=True)
class ValidationSet:
    examples: list[Example]
    references: list[str]


class Trainable(ABC):
    """It is built from an attempt, its team, and the `state` of the last save if there is one."""

    translator: Translator  # of the weights as they are now
    validation_sets: dict[str, ValidationSet]  # by pair, in the order of the training data
    data: Epochs
    unknown_share = 0.0  # of the training targets' tokens, where no other job has counted them
    precision: str
    versions: dict[str, str]  # of its libraries

    def begin_epoch(self, epoch: int) -> Sequence[Step]:
        """The same steps for the same seed and epoch, so that a resumed training meets them."""
        return self.data.steps(epoch)

    def sizes(self, step: Step) -> tuple[int, np.ndarray]:
        """Its target tokens, and its sentences of each pair."""
        rows = np.concatenate(step)
        return self.data.tokens(rows), self.data.rows_by_pair(rows)

    @abstractmethod
    def update(self, step: Step, tokens: int, updates: int) -> torch.Tensor | None:
        """Return the summed loss and the gradient's norm; or None if the update was skipped."""

    @abstractmethod
    def state(self) -> Json:
        """The weights, and all else that is needed to go on from here."""

    @abstractmethod
    def save_weights(self, path: Path, updates: int) -> None:
        """As `ModelFiles` loads them."""
