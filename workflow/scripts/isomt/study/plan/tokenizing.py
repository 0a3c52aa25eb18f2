"""How a trained model's text becomes tokens, and which files follow from that."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from isomt.specs import Direction
from isomt.study.plan.datasets import Dataset, PlannedVocabulary
from isomt.study.plan.imported import StartingModel
from isomt.study.plan.model import SECOND_TAG
from isomt.study.variants import MAIN_VARIANT, target_tags
from isomt.translation.model_files import ModelCard

_NAMELESS = "a trained model"


@dataclass(frozen=True)
class Tokenizing(ABC):
    dataset: Dataset
    pairs: tuple[str, ...]

    @property
    @abstractmethod
    def training_data(self) -> list[str]:
        """A folder for each pair."""

    @property
    def sentencepiece(self) -> str | None:
        return None

    @property
    @abstractmethod
    def card(self) -> ModelCard: ...

    @property
    @abstractmethod
    def files(self) -> list[str]:
        """Those of its card after the checkpoint."""

    @abstractmethod
    def direction(self, name: str) -> Direction: ...

    @abstractmethod
    def check(self, dev: str, split: str) -> str:
        """The file that says that it suits this evaluation set."""


@dataclass(frozen=True)
class ByOurVocabulary(Tokenizing):
    vocabulary: PlannedVocabulary
    tagging: str

    @property
    def training_data(self) -> list[str]:
        pattern = self.dataset.layout.binaries
        return [
            self.vocabulary.path(pattern, tagging=self.tagging, pair=pair) for pair in self.pairs
        ]

    @property
    def sentencepiece(self) -> str:
        return self.vocabulary.sentencepiece

    @property
    def card(self) -> ModelCard:
        return ModelCard(_NAMELESS, "fairseq", ["checkpoint", "sentencepiece", "dictionary"])

    @property
    def files(self) -> list[str]:
        return [self.sentencepiece, self.vocabulary.path(self.dataset.layout.dictionary)]

    def direction(self, name: str) -> Direction:
        pair = name.removesuffix(SECOND_TAG)
        tags = target_tags(pair, self.tagging)
        return Direction(pair, source_tag=tags[0 if name == pair else 1] if tags else None)

    def check(self, dev: str, split: str) -> str:
        return self.dataset.path(self.dataset.layout.vocabulary_check, dev=dev, split=split)


@dataclass(frozen=True)
class ByTheStart(Tokenizing):
    """A hub model keeps its own tokenizer and prompt."""

    start: StartingModel

    @property
    def training_data(self) -> list[str]:
        return [self.dataset.path(self.dataset.layout.plain_text, pair=pair) for pair in self.pairs]

    @property
    def card(self) -> ModelCard:
        files = ["checkpoint", "folder"]
        return replace(self.start.card, name=_NAMELESS, files=files, declared_at="init_from")

    @property
    def files(self) -> list[str]:
        return self.start.files

    def direction(self, name: str) -> Direction:
        return self.start.direction(name)

    def check(self, dev: str, split: str) -> str:
        """Only the main recipe's start is measured, so a variant's own has no such file."""
        study, experiment = self.dataset.study, self.dataset.experiment
        starts = (
            study.recipe_of(experiment, variant).init_from
            for variant in (MAIN_VARIANT, self.start.start_of)
        )
        is_measured = next(starts) == next(starts)
        return self.start.check_before_use(dev, split) if is_measured else self.dataset.sides_check
