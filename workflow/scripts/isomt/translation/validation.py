"""Scoring a model in training on each pair's validation set."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from isomt.files import read_json
from isomt.specs import Training
from isomt.translation.batches import Binaries
from isomt.translation.fairseq_model import FairseqTranslator, Subwords, example_of
from isomt.translation.quality import metrics_for


class Validator:
    def __init__(self, binaries: list[Binaries], sentencepiece: Path, training: Training) -> None:
        self.subwords = Subwords.load(sentencepiece, binaries[0].dictionary, [])
        self._training = training
        self._sets = {}
        for it in binaries:
            sides = [it.dataset("valid", side) for side in (0, 1)]
            rows = range(len(sides[0]))
            examples = [example_of(sides[0][row].tolist(), sides[1][row].tolist()) for row in rows]
            self._sets[it.pair] = examples, read_json(it.folder / "references.json")

    def scores(
        self, model: Any, between_batches: Callable[[], None]
    ) -> Iterator[tuple[str, str, float]]:
        """Every criterion, so that choosing another later needs no training."""
        translator = FairseqTranslator(model.eval(), self.subwords, self.subwords)
        for pair, (examples, references) in self._sets.items():
            yield pair, "loss", translator.loss(examples)
            lines = translator.translate(examples, self._training.validation.beam, between_batches)
            for name, metric in metrics_for(self._training.tokenizers[pair]).items():
                yield pair, name, float(metric.corpus_score(lines, [references]).score)
