"""What a metric can read. Each is one layer of one side, for one pair or for all pairs pooled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isomt.geometry.documents import NO_DOCUMENTS, Documents
from isomt.geometry.intervals import Score, debiased_isoscore
from isomt.geometry.scores import Spread, principal_directions
from isomt.storage.features import Features

_DRAWS = 5


def noise_of_samples(size: float, rows: float) -> float:
    """The standard error of a mean over samples of this size, in those of all the rows' score."""
    return float(np.sqrt(1 + (rows / size - 1) / _DRAWS))


@dataclass(frozen=True)
class SentenceMeans:
    points: np.ndarray  # [sentence, dimension]
    content: np.ndarray  # the same without tag and EOS
    tokens: np.ndarray  # how many were pooled in each row
    sentences: np.ndarray  # [sentence, 2]: the ids of its source and target, or of its unit
    languages: np.ndarray | None = None  # each row's, where pairs are pooled
    second_tag: "SentenceMeans | None" = None  # the same rows, for a model with two tags
    matched_size: int | None = None  # the smallest evaluation set's, in the last layer

    @classmethod
    def by_layer(
        cls, file: Features, side: str, documents: Documents = NO_DOCUMENTS
    ) -> list["SentenceMeans"]:
        points, content = file[side], file[f"{side}_content"]
        tokens, sentences = file[f"{side}_tokens"], documents.in_place_of(file.sentences)
        layers = range(points.shape[1])
        return [cls(points[:, layer], content[:, layer], tokens, sentences) for layer in layers]

    @classmethod
    def joined(cls, clouds: list["SentenceMeans"]) -> "SentenceMeans":
        return cls(
            np.concatenate([cloud.points for cloud in clouds]),
            np.concatenate([cloud.content for cloud in clouds]),
            np.concatenate([cloud.tokens for cloud in clouds]),
            np.concatenate([cloud.sentences for cloud in clouds]),
        )

    def rows(self, chosen: np.ndarray) -> "SentenceMeans":
        arrays = (self.points, self.content, self.tokens, self.sentences)
        languages = None if self.languages is None else self.languages[chosen]
        points, content, tokens, sentences = (array[chosen] for array in arrays)
        return SentenceMeans(points, content, tokens, sentences, languages, None, self.matched_size)

    @cached_property
    def spread(self) -> Spread:
        return Spread.of(self.points)

    @cached_property
    def directions(self) -> np.ndarray:
        return principal_directions(self.points)

    @cached_property
    def debiased(self) -> Score:
        return debiased_isoscore(self.points, self.sentences)

    @cached_property
    def at_matched_size(self) -> dict[str, float]:
        return self.at_size(self.matched_size or len(self.points))

    def at_size(self, size: int) -> dict[str, float]:
        """Mean scores of seeded samples of the rows."""
        isoscores, dimensions, debiased = [], [], []
        for seed in range(_DRAWS if size < len(self.points) else 1):
            rows = np.random.RandomState(seed).permutation(len(self.points))[:size]
            spread = Spread.of(self.points[rows])
            isoscores.append(spread.isoscore())
            dimensions.append(spread.intrinsic_dimension())
            debiased.append(debiased_isoscore(self.points[rows], self.sentences[rows]).value)
        return {
            "isoscore": float(np.mean(isoscores)),
            "id": float(np.mean(dimensions)),
            "isoscore_debiased": float(np.mean(debiased)),
        }


@dataclass(frozen=True)
class TwoModels:
    """Two models, or two languages of one, on the same sentences."""

    first: SentenceMeans
    second: SentenceMeans


def language_labels(pairs: list[str], side: str) -> list[str]:
    """A side's own language, or the other side's where its own is the same in every pair."""
    sources, targets = zip(*(pair.split("-") for pair in pairs), strict=True)
    of_side, other = (sources, targets) if side == "encoder" else (targets, sources)
    return list(of_side if len(set(of_side)) > 1 else other)
