"""Scoring a model in training on each pair's validation set."""

from collections.abc import Callable
from dataclasses import dataclass

from isomt.specs import Training, target_of
from isomt.storage.files import read_json
from isomt.translation.evaluation.quality import metrics_for
from isomt.translation.fairseq_models.family import FairseqFamily
from isomt.translation.training.batches import Binaries
from isomt.translation.translator import Example


@dataclass(frozen=True)
class _ValidationSet:
    examples: list[Example]
    references: list[str]


class Validator:
    def __init__(
        self, translator: FairseqFamily, binaries: list[Binaries], training: Training
    ) -> None:
        self._translator, self._training = translator, training
        self._sets = {of_pair.pair: self._read(of_pair) for of_pair in binaries}

    def _read(self, binaries: Binaries) -> _ValidationSet:
        sources, targets = binaries.dataset("valid", 0), binaries.dataset("valid", 1)
        language = target_of(binaries.pair)
        examples = [
            self._translator.example_of(sources[row].tolist(), targets[row].tolist(), language)
            for row in range(len(sources))
        ]
        return _ValidationSet(examples, read_json(binaries.folder / "references.json"))

    def scores(self, between_batches: Callable[[], None]) -> dict[str, dict[str, float]]:
        """For each pair, every criterion, so that choosing another later needs no training."""
        translator, beam, scores = self._translator, self._training.validation.beam, {}
        translator.model.eval()
        for pair, held_out in self._sets.items():
            scores[pair] = {"loss": translator.loss(held_out.examples)}
            lines = translator.translate(held_out.examples, beam, between_batches)
            for name, metric in metrics_for(self._training.tokenizers[pair]).items():
                scores[pair][name] = float(metric.corpus_score(lines, [held_out.references]).score)
        return scores
