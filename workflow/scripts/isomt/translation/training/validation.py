"""Scoring a model in training on each pair's validation set."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isomt.specs import Training
from isomt.storage.files import read_json
from isomt.translation.evaluation.quality import metrics_for
from isomt.translation.fairseq_models.family import family_of
from isomt.translation.fairseq_models.subwords import Subwords
from isomt.translation.training.batches import Binaries
from isomt.translation.translator import Example


@dataclass(frozen=True)
class _ValidationSet:
    examples: list[Example]
    references: list[str]


class Validator:
    def __init__(self, binaries: list[Binaries], sentencepiece: Path, training: Training) -> None:
        self.subwords = Subwords.load(sentencepiece, binaries[0].dictionary, [])
        self._training, self._family = training, family_of(training.arch)
        self._sets = {of_pair.pair: self._read(of_pair) for of_pair in binaries}

    def _read(self, binaries: Binaries) -> _ValidationSet:
        sources, targets = binaries.dataset("valid", 0), binaries.dataset("valid", 1)
        examples = [
            self._family.example_of(sources[row].tolist(), targets[row].tolist())
            for row in range(len(sources))
        ]
        return _ValidationSet(examples, read_json(binaries.folder / "references.json"))

    def scores(
        self, model: Any, between_batches: Callable[[], None]
    ) -> dict[str, dict[str, float]]:
        """For each pair, every criterion, so that choosing another later needs no training."""
        translator = self._family(model.eval(), self.subwords, self.subwords)
        beam, scores = self._training.validation.beam, {}
        for pair, held_out in self._sets.items():
            scores[pair] = {"loss": translator.loss(held_out.examples)}
            lines = translator.translate(held_out.examples, beam, between_batches)
            for name, metric in metrics_for(self._training.tokenizers[pair]).items():
                scores[pair][name] = float(metric.corpus_score(lines, [held_out.references]).score)
        return scores
