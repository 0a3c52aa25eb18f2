"""The share of translations that are in another of the group's languages, sources included.

The identifier is fitted on the evaluation sets themselves, so it knows any language and the domain.
Each half of the rows is judged by one that was fitted on the other half.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from isomt.storage.bitext import Pair
from isomt.text.words import telling_words

_MOST_MISJUDGED = 0.1
_FEWEST_SENTENCES = 10


@dataclass(frozen=True)
class OffTarget:
    rate: float | None  # None where it cannot be told
    method: str  # or the reason


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


class GroupIdentifier:
    def __init__(self, texts: list[tuple[str, list[str]]]) -> None:
        """Each side of each pair's evaluation set, with its language."""
        self._texts = texts
        self.languages = sorted({language for language, _ in texts})
        self._words: dict[str, set[str]] = {language: set() for language in self.languages}
        for language, lines in texts:
            self._words[language].update(*map(telling_words, lines))
        self._usable = all(
            sum(map(_has_letters, lines[half::2])) >= _FEWEST_SENTENCES / 2
            for _, lines in texts
            for half in (0, 1)
        )
        self._by_half = [self._fitted(half) for half in (1, 0)] if self._usable else []
        self._of_references = [self._labels(lines) for _, lines in texts] if self._usable else []

    def _fitted(self, half: int) -> Any:
        # The planner reads this file too, and has no scikit-learn.
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.naive_bayes import MultinomialNB
        from sklearn.pipeline import make_pipeline

        # Once each: a source that many pairs share must not outweigh a target.
        labelled = {(line, language) for language, lines in self._texts for line in lines[half::2]}
        lines, languages = zip(*sorted(labelled), strict=True)
        counts = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), sublinear_tf=True)
        return make_pipeline(counts, MultinomialNB(alpha=0.01, fit_prior=False)).fit(
            lines, languages
        )

    def _labels(self, lines: list[str]) -> np.ndarray:
        """A line without letters is in no language, and gets an empty label."""
        labels = np.empty(len(lines), object)
        for half, identifier in enumerate(self._by_half):
            labels[half::2] = identifier.predict(lines[half::2])
        return np.where(list(map(_has_letters, lines)), labels, "")

    def _share_taken_for(self, language: str, labels: set[str]) -> float:
        judged = zip(self._texts, self._of_references, strict=True)
        given = np.concatenate(
            [found for (written_in, _), found in judged if written_in == language]
        )
        return float(np.isin(given, list(labels)).mean())

    def off_target(self, translations: list[str], target: str) -> OffTarget:
        if not self._usable:
            return OffTarget(None, f"left out: it needs {_FEWEST_SENTENCES} sentences a language")
        if sum(map(_has_letters, translations)) < len(translations) / 2:
            return OffTarget(None, "left out: most translations have no letter")
        others = set(self.languages) - {target}
        floor = self._share_taken_for(target, others)
        if floor > _MOST_MISJUDGED:
            reason = f"{floor:.0%} of the {target} references are taken for another language"
            return OffTarget(None, f"left out: {reason}")
        for other in sorted(others):
            if (missed := self._share_taken_for(other, {target})) > _MOST_MISJUDGED:
                return OffTarget(None, f"left out: {missed:.0%} of {other} is taken for {target}")
        # The classifier must choose some language, even for `ssss`. A real word bears it out.
        labels = [
            label if telling_words(line) & self._words.get(label, set()) else ""
            for line, label in zip(translations, self._labels(translations), strict=True)
        ]
        if labels.count("") > len(labels) / 2:
            return OffTarget(None, "left out: most translations have no word of any language")
        rate = float(np.isin(labels, list(others)).mean())
        among = ",".join(self.languages)
        return OffTarget(rate, f"character n-grams|among:{among}|of the references:{floor:.3f}")


def identifier_of(sets: dict[str, list[Pair]]) -> GroupIdentifier:
    """From each pair's evaluation set."""
    texts: list[tuple[str, list[str]]] = []
    for pair, rows in sets.items():
        texts += zip(pair.split("-"), map(list, zip(*rows, strict=True)), strict=True)
    return GroupIdentifier(texts)
