"""What a metric can read. Each is one layer of one side, for one pair or for all pairs pooled."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from isomt.geometry.documents import NO_DOCUMENTS, Documents
from isomt.geometry.intervals import Score, debiased_isoscore
from isomt.geometry.scores import Spread, principal_directions
from isomt.specs import source_of, target_of
from isomt.storage.columns import BEFORE_NORM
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
    texts: np.ndarray | None = (
        None  # [sentence, 2]: the ids of what it reads, and of the other side
    )
    before_norm: "SentenceMeans | None" = None  # of a last layer that a final norm follows

    @classmethod
    def by_layer(
        cls, file: Features, side: str, documents: Documents = NO_DOCUMENTS
    ) -> list["SentenceMeans"]:
        tokens, sentences = file[f"{side}_tokens"], documents.in_place_of(file.sentences)
        texts = file.sentences if file.reads_the_source(side) else file.sentences[:, ::-1]

        def layers(suffix: str) -> list[SentenceMeans]:
            points, content = (file[name + suffix] for name in (side, f"{side}_content"))
            return [
                cls(points[:, layer], content[:, layer], tokens, sentences, texts=texts)
                for layer in range(points.shape[1])
            ]

        *earlier, last = layers("")
        if side + BEFORE_NORM in file.names:
            last = replace(last, before_norm=layers(BEFORE_NORM)[0])
        return [*earlier, last]

    @classmethod
    def joined(
        cls, clouds: list["SentenceMeans"], languages: np.ndarray | None = None
    ) -> "SentenceMeans":
        texts = [cloud.texts for cloud in clouds if cloud.texts is not None]
        before_norm = [cloud.before_norm for cloud in clouds if cloud.before_norm]
        return cls(
            np.concatenate([cloud.points for cloud in clouds]),
            np.concatenate([cloud.content for cloud in clouds]),
            np.concatenate([cloud.tokens for cloud in clouds]),
            np.concatenate([cloud.sentences for cloud in clouds]),
            languages,
            texts=np.concatenate(texts) if texts else None,
            before_norm=cls.joined(before_norm, languages) if before_norm else None,
        )

    def rows(self, chosen: np.ndarray) -> "SentenceMeans":
        of_rows = {
            entry.name: array[chosen]
            for entry in fields(self)
            if isinstance(array := getattr(self, entry.name), np.ndarray)
        }
        before_norm = self.before_norm.rows(chosen) if self.before_norm else None
        return replace(self, **of_rows, second_tag=None, before_norm=before_norm)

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

    @property
    def before_norm(self) -> "TwoModels | None":
        first, second = self.first.before_norm, self.second.before_norm
        return TwoModels(first or self.first, second or self.second) if first or second else None


def language_labels(pairs: list[str], side: str) -> list[str]:
    """A side's own language, or the other side's where its own is the same in every pair."""
    sources, targets = list(map(source_of, pairs)), list(map(target_of, pairs))
    of_side, other = (sources, targets) if side == "encoder" else (targets, sources)
    return list(of_side if len(set(of_side)) > 1 else other)
