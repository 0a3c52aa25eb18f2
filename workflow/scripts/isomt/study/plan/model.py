"""What the evaluation of a model needs to know of it, whether it was trained here or imported."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from isomt.specs import Direction
from isomt.storage.columns import SystemLabels
from isomt.study.config.experiments import Experiment
from isomt.study.plan.planned import Planned
from isomt.study.variants import Variant
from isomt.translation.model_files import ModelCard

SECOND_TAG = ".second-tag"  # after a pair, it names that pair's direction under the second tag
ENVS = {"fairseq": "fairseq", "huggingface": "transformers"}


@dataclass(frozen=True)
class Model(Planned, ABC):
    experiment: str
    group: str
    system: str  # bi, multi or an imported model's name
    variant: Variant
    pairs: tuple[str, ...]
    is_trained: ClassVar[bool] = False

    @property
    def settings(self) -> Experiment:
        return self.study.experiments[self.experiment]

    @property
    @abstractmethod
    def id(self) -> str:
        """Its folder: EXPERIMENT/GROUP/VARIANT/SYSTEM/SEED."""

    @property
    def labels(self) -> SystemLabels:
        return {
            "experiment": self.experiment,
            "variant": self.variant.name,
            "group": self.group,
            "system": self.system,
            "seed": "",
        }

    @property
    @abstractmethod
    def card(self) -> ModelCard: ...

    @property
    @abstractmethod
    def files(self) -> list[str]:
        """In the order of its card."""

    @property
    def env(self) -> str:
        return ENVS[self.card.kind]

    @abstractmethod
    def direction(self, name: str) -> Direction: ...

    @property
    def directions(self) -> list[Direction]:
        return [self.direction(pair) for pair in self.pairs]

    @property
    @abstractmethod
    def partner(self) -> "Model | None":
        """The multilingual model that a bilingual one is compared with."""

    @property
    def counterpart(self) -> "Model | None":
        """The model whose states this one's are set against."""
        return self.partner

    @property
    def next_seed(self) -> "Model | None":
        """The same model under another seed."""
        return None

    @property
    def max_loss(self) -> float | None:
        """Of a model from elsewhere, in place of the checks of its plausibility."""
        return None

    def vocabulary_audit(self, dev: str, split: str) -> str | None:
        return None

    def data_file(self, pattern: str, **values: object) -> str | None:
        """A file about its training text, where that is known."""
        return None

    @abstractmethod
    def check_before_use(self, dev: str, split: str) -> str:
        """The file that says that it suits this evaluation set."""
