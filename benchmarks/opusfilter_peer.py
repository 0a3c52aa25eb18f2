"""The six filters as an OpusFilter pipeline, for the tests and the benchmark to compare with.

OpusFilter has no filter for step 1 or for lengths in subwords, so it gets plain custom ones.
"""

import string
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import regex
import sentencepiece
from opusfilter import CLEAN_LOW, FilterABC
from opusfilter.lid import FastTextFilter
from opusfilter.opusfilter import OpusFilter

from isomt.corpus.filtering.similarity_store import LASER_FILES
from isomt.corpus.filtering.steps import FilterRules
from isomt.storage.bitext import Pair


class PunctuationFilter(FilterABC):
    score_direction = CLEAN_LOW
    marks = regex.compile(rf"[\p{{P}}{regex.escape(string.punctuation)}]")

    def score(self, pairs: Iterable[Pair]) -> Iterator[list[float]]:
        for pair in pairs:
            yield [len(self.marks.findall(side)) / len(side) for side in pair]

    def accept(self, score: list[float]) -> bool:
        return max(score) <= 0.5


class SubwordLengthFilter(FilterABC):
    score_direction = CLEAN_LOW

    def __init__(self, model: str, **options: Any) -> None:
        self.processor = sentencepiece.SentencePieceProcessor(model_file=model)
        super().__init__(**options)

    def score(self, pairs: Iterable[Pair]) -> Iterator[list[int]]:
        for pair in pairs:
            yield [len(self.processor.encode(side)) for side in pair]

    def accept(self, score: list[int]) -> bool:
        return max(score) <= 250 and max(score) <= 3 * min(score)


class ListFastTextFilter(FastTextFilter):
    """fastText's `predict` raises under NumPy 2 unless it is given a list."""

    def _fasttext_predict_lang(self, texts: str) -> tuple[str, float]:
        labels, confidences = self.fasttext_model.predict([texts], k=1)
        return labels[0][0].removeprefix("__label__"), confidences[0][0]


def use_encoder(folder: Path) -> None:
    from laserembeddings import Laser

    for kind, name in zip(("BPE_CODES", "BPE_VOCAB", "ENCODER"), LASER_FILES, strict=True):
        setattr(Laser, f"DEFAULT_{kind}_FILE", str(folder / name))


def write_sides(folder: Path, pairs: list[Pair]) -> None:
    folder.mkdir(exist_ok=True)
    for side in (0, 1):
        (folder / f"raw.{side}").write_text("".join(f"{pair[side]}\n" for pair in pairs), "utf-8")


def run_pipeline(
    folder: Path, rules: FilterRules, length_model: Path, identifier: Path, encoder: Path | None
) -> list[Pair]:
    codes = [language.code for language in rules.languages]
    scripts = [language.scripts[0] for language in rules.languages]
    later: list[dict[str, Any]] = [
        {"CharacterScoreFilter": {"scripts": scripts, "thresholds": [0.5, 0.5]}},
        {"SubwordLengthFilter": {"model": str(length_model)}, "module": "opusfilter_peer"},
        {
            "ListFastTextFilter": {"languages": codes, "model_path": str(identifier)},
            "module": "opusfilter_peer",
        },
    ]
    if encoder:
        use_encoder(encoder)
        later.append({"SentenceEmbeddingFilter": {"languages": codes, "threshold": 0.5}})

    def step(kind: str, source: str, target: str, **parameters: Any) -> dict[str, Any]:
        inputs, outputs = ([f"{name}.{side}" for side in (0, 1)] for name in (source, target))
        return {"type": kind, "parameters": {"inputs": inputs, "outputs": outputs, **parameters}}

    steps = [
        step(
            "filter",
            "raw",
            "worded",
            filters=[{"PunctuationFilter": {}, "module": "opusfilter_peer"}],
        ),
        step("remove_duplicates", "worded", "distinct"),
        step("filter", "distinct", "kept", filters=later),
    ]
    OpusFilter({"common": {"output_directory": str(folder)}, "steps": steps}).execute_steps(
        overwrite=True
    )
    sides = ((folder / f"kept.{side}").read_text("utf-8").split("\n")[:-1] for side in (0, 1))
    return list(zip(*sides, strict=True))  # type: ignore[arg-type]


def filter_with_opusfilter(folder: Path, pairs: list[Pair], *settings: Any) -> list[Pair]:
    write_sides(folder, pairs)
    return run_pipeline(folder, *settings)


def show(name: str, pairs: int, their_seconds: float, our_seconds: float, agreement: str) -> None:
    rates = f"OpusFilter {pairs / their_seconds:,.1f}\tisomt {pairs / our_seconds:,.1f}"
    print(f"{name}\t{rates}\t{their_seconds / our_seconds:.2f} times\t{agreement}", flush=True)
