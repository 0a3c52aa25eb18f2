"""From each sentence's counts to a corpus's score, its noise, and a paired test."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from isomt.storage.bitext import batched

_SENTENCES_AT_ONCE = 500
_SAMPLES, _SEED_OF_SACREBLEU = 1000, 12345


class Scorer(ABC):
    @abstractmethod
    def counts(self, translations: list[str], references: list[str]) -> np.ndarray:
        """A row of numbers for each sentence. Their sum over sentences gives the score."""

    @abstractmethod
    def score_of(self, total: np.ndarray) -> float: ...

    @abstractmethod
    def signature(self) -> str:
        """Its settings, for the report."""

    def score(self, translations: list[str], references: list[str]) -> float:
        return self.score_of(self.counts(translations, references).sum(axis=0))

    def score_and_influence(
        self, translations: list[str], references: list[str]
    ) -> tuple[float, np.ndarray]:
        """The corpus's score, and how much leaving out each sentence would change it."""
        counts = self.counts(translations, references)
        total = counts.sum(axis=0)
        without = np.array([self.score_of(rest) for rest in total - counts])
        return self.score_of(total), without - without.mean()

    def p_value(self, translations: list[str], rival: list[str], references: list[str]) -> float:
        """sacrebleu's paired bootstrap, with its draws, but holding one sample at a time."""
        random, size = np.random.default_rng(_SEED_OF_SACREBLEU), len(references)
        systems = [self.counts(lines, references) for lines in (translations, rival)]

        def difference(weights: np.ndarray) -> float:
            first, second = (self.score_of(weights @ counts) for counts in systems)
            return abs(first - second)

        if (seen := difference(np.ones(size, int))) == 0:
            return 1.0  # sacrebleu counts only larger differences, and calls a tie significant
        draws = (np.bincount(random.choice(size, size), minlength=size) for _ in range(_SAMPLES))
        sampled = np.array(list(map(difference, draws)))
        return float((np.sum(sampled - sampled.mean() > seen) + 1) / (_SAMPLES + 1))


@dataclass(frozen=True)
class Sacrebleu(Scorer):
    metric: Any  # one of `sacrebleu.metrics`

    def counts(self, translations: list[str], references: list[str]) -> np.ndarray:
        """In batches, since sacrebleu would hold all the references' n-grams at once."""
        batches = batched(zip(translations, references, strict=True), _SENTENCES_AT_ONCE)
        sides = (zip(*batch, strict=True) for batch in batches)
        extract = self.metric._extract_corpus_statistics
        return np.vstack([extract(lines, [truth]) for lines, truth in sides])

    def score_of(self, total: np.ndarray) -> float:
        return float(self.metric._compute_score_from_stats(total.tolist()).score)

    def signature(self) -> str:
        return str(self.metric.get_signature())
