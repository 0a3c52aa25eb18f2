"""Step 4: a side that is too long, or much longer than the other, in subwords."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from isomt.corpus.filtering.steps import SIDES, Step
from isomt.sections import Count

if TYPE_CHECKING:
    from polars import DataFrame, Series


class SubwordCounter:
    """Subwords never cross a space, so a sentence's count is the sum of its words' counts."""

    _MAX_WORDS = 1_000_000
    _LONGEST_WORD_KEPT = 32

    def __init__(self, model: Path | None) -> None:
        import sentencepiece

        processor = sentencepiece.SentencePieceProcessor(model_file=str(model))
        self._encode = processor.encode
        self._known: dict[str, int] = {}

    def _of_words(self, words: list[str]) -> list[int]:
        if len(self._known) > self._MAX_WORDS:
            self._known.clear()
        unseen = [word for word in words if word not in self._known]
        counted = dict(zip(unseen, map(len, self._encode(unseen, num_threads=1)), strict=True))
        counts = [self._known.get(word) or counted.get(word, 0) for word in words]
        self._known |= {
            word: count for word, count in counted.items() if len(word) <= self._LONGEST_WORD_KEPT
        }
        return counts

    def count(self, sentences: "Series") -> np.ndarray:
        by_sentence = sentences.str.split(" ")
        words, sizes = by_sentence.explode(), by_sentence.list.len().to_numpy()
        distinct = words.unique()
        counts = words.replace_strict(distinct, self._of_words(distinct.to_list()))
        return np.add.reduceat(counts.to_numpy(), sizes.cumsum(dtype=int) - sizes)


class Length(Step):
    name = "length"
    position = 4
    likely_cause = "the sides are out of step, or the lines are whole documents"
    keys = {
        "max_length_ratio": (
            Annotated[float, Field(ge=1)] | None,
            Field(
                3.0,
                description="Filter 4 removes a sentence pair if one side has over this many "
                "times as many subwords as the other. `null` lifts this limit.",
            ),
        ),
        "max_subwords": (
            Count | None,
            Field(
                250,
                description="Filter 4 removes a sentence pair if either side has more subwords "
                "than this. `null` lifts this limit.",
            ),
        ),
    }

    @cached_property
    def _subwords(self) -> SubwordCounter:
        return SubwordCounter(self.shard.length_model)

    def rejects(self, rows: "DataFrame") -> np.ndarray:
        lengths = np.array([self._subwords.count(rows[side]) for side in SIDES])
        longer, shorter = lengths.max(axis=0), np.maximum(lengths.min(axis=0), 1)
        ratio, longest = (self.settings[key] or np.inf for key in self.keys)
        return np.asarray((longer > longest) | (longer > ratio * shorter))
