"""The six filters in the paper's order. Each marks the rows of a batch that it rejects.

Step 2 needs a whole shard (`duplicates`), and step 6 its own env (`similarity`).
"""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import polars as pl

from isomt.corpus.filtering.identifier import Identifier
from isomt.specs import FilterRules, Language
from isomt.storage.bitext import Pair

SIDES = ("source", "target")

Step = Callable[[pl.DataFrame], np.ndarray]


def steps_in_order(
    rules: FilterRules,
    dev: pl.DataFrame,
    subwords: "SubwordCounter | None",
    identifier: Identifier | None,
) -> dict[str, Step]:
    """Steps 1 to 5, leaving out those that are switched off."""
    languages = rules.languages
    steps: dict[str, Step] = {}
    if (max_punctuation := rules.max_punctuation) is not None:
        steps["punctuation"] = lambda rows: mostly_punctuation(rows, max_punctuation)
    if rules.deduplicate:
        steps["duplicate"] = lambda rows: rows["duplicate"].to_numpy()
    steps["dev_overlap"] = lambda rows: in_dev_set(rows, dev)
    if (max_foreign := rules.max_foreign_letters) is not None:
        steps["script"] = lambda rows: wrong_script(rows, languages, max_foreign)
    if subwords is not None:
        steps["length"] = lambda rows: bad_length(rows, subwords, rules)
    if identifier:
        steps["language"] = lambda rows: wrong_language(rows, languages, identifier)
    return steps


def frame_of(pairs: list[Pair]) -> pl.DataFrame:
    return pl.DataFrame(pairs, schema=dict.fromkeys(SIDES, pl.String), orient="row")


def _either(rows: pl.DataFrame, tests: Iterable[pl.Expr]) -> np.ndarray:
    return rows.select(pl.any_horizontal(tests)).to_series().to_numpy()


def mostly_punctuation(rows: pl.DataFrame, limit: float) -> np.ndarray:
    marks = r"[\p{P}[:punct:]]"  # ASCII's $, + and the like are symbols to Unicode
    texts = (pl.col(side).str for side in SIDES)
    return _either(rows, (text.count_matches(marks) > limit * text.len_chars() for text in texts))


def duplicates(batches: Iterable[pl.DataFrame]) -> np.ndarray:
    """For each row of a shard, whether it repeats an earlier one; by 128 bits, not by text."""
    pair = pl.concat_str(SIDES, separator="\t")
    hashes = [rows.select(a=pair.hash(1), b=pair.hash(2)).to_numpy() for rows in batches]
    first, second = np.concatenate(hashes or [np.empty((0, 2), np.uint64)]).T
    order = np.lexsort((second, first))  # stable, so the earliest row leads its equals
    first, second = first[order], second[order]
    repeated = np.zeros(len(order), bool)
    repeated[order[1:]] = (first[1:] == first[:-1]) & (second[1:] == second[:-1])
    return repeated


def in_dev_set(rows: pl.DataFrame, dev: pl.DataFrame) -> np.ndarray:
    return _either(rows, (pl.col(side).is_in(dev[side].implode()) for side in SIDES))


def wrong_script(rows: pl.DataFrame, languages: list[Language], limit: float) -> np.ndarray:
    def too_foreign(side: str, language: Language) -> pl.Expr:
        own = "".join(rf"\p{{Script={script}}}" for script in language.scripts)
        text = pl.col(side).str
        # Counting what is rare is quicker than counting letters.
        letters = text.len_chars() - text.count_matches(r"\P{Alphabetic}")
        return text.count_matches(rf"[\p{{Alphabetic}}--[{own}]]") > limit * letters

    return _either(rows, map(too_foreign, SIDES, languages))


def bad_length(rows: pl.DataFrame, subwords: "SubwordCounter", rules: FilterRules) -> np.ndarray:
    lengths = np.array([subwords.count(rows[side]) for side in SIDES])
    longer, shorter = lengths.max(axis=0), np.maximum(lengths.min(axis=0), 1)
    too_long = longer > (rules.max_subwords or np.inf)
    return np.asarray(too_long | (longer > (rules.max_length_ratio or np.inf) * shorter))


def wrong_language(
    rows: pl.DataFrame, languages: list[Language], identifier: Identifier
) -> np.ndarray:
    wrong = np.zeros(len(rows), bool)
    for side, language in zip(SIDES, languages, strict=True):
        undecided = ~wrong
        wrong[undecided] = ~identifier.says(rows[side].filter(undecided).to_list(), language)
    return wrong


def too_dissimilar(similarities: np.ndarray, minimum: float) -> np.ndarray:
    return ~(similarities.astype(np.float64) >= minimum)


class SubwordCounter:
    """Subwords never cross a space, so a sentence's count is the sum of its words' counts."""

    _MAX_WORDS = 1_000_000
    _LONGEST_WORD_KEPT = 32

    def __init__(self, model: Path) -> None:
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
            word: own for word, own in counted.items() if len(word) <= self._LONGEST_WORD_KEPT
        }
        return counts

    def count(self, sentences: pl.Series) -> np.ndarray:
        by_sentence = sentences.str.split(" ")
        words, sizes = by_sentence.explode(), by_sentence.list.len().to_numpy()
        distinct = words.unique()
        counts = words.replace_strict(distinct, self._of_words(distinct.to_list()))
        return np.add.reduceat(counts.to_numpy(), sizes.cumsum(dtype=int) - sizes)
