"""Scoring a model in training on each pair's validation set. Its processes share the work."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

from isomt.specs import Training, target_of
from isomt.storage.files import read_json
from isomt.translation.evaluation.quality import metrics_for
from isomt.translation.fairseq_models.family import FairseqFamily
from isomt.translation.training.batches import Binaries
from isomt.translation.training.team import Team
from isomt.translation.translator import Example, scored_tokens


class Interrupted(Exception):
    """A signal asked the job to end."""


@dataclass(frozen=True)
class _ValidationSet:
    examples: list[Example]
    references: list[str]


class Validator:
    def __init__(
        self, translator: FairseqFamily, binaries: list[Binaries], training: Training, team: Team
    ) -> None:
        self._translator, self._training, self._team = translator, training, team
        self._sets = {of_pair.pair: self._read(of_pair) for of_pair in binaries}

    def _read(self, binaries: Binaries) -> _ValidationSet:
        sources, targets = binaries.dataset("valid", 0), binaries.dataset("valid", 1)
        language = target_of(binaries.pair)
        examples = [
            self._translator.example_of(sources[row].tolist(), targets[row].tolist(), language)
            for row in range(len(sources))
        ]
        return _ValidationSet(examples, read_json(binaries.folder / "references.json"))

    def _loss_and_lines(
        self, examples: list[Example], between_batches: Callable[[], None]
    ) -> tuple[float, list[str]]:
        translator, team = self._translator, self._team

        def stop_if_signalled() -> None:
            between_batches()
            if team.signals:
                raise Interrupted

        own: tuple[float, list[str]] | bool
        try:
            beam = self._training.validation.beam
            lines = translator.translate(examples, beam, stop_if_signalled, team.share)
            own = translator.total_loss(examples, team.share), lines
        except (Interrupted, torch.cuda.OutOfMemoryError) as fault:
            own = isinstance(fault, Interrupted)
        # All end alike, so that the first process saves whichever of them met the fault.
        shares = team.gather(own)
        for was_signalled in (share for share in shares if isinstance(share, bool)):
            raise Interrupted if was_signalled else torch.cuda.OutOfMemoryError
        losses, translations = zip(*shares, strict=True)
        return sum(losses) / scored_tokens(examples), list(
            map("".join, zip(*translations, strict=True))
        )

    def scores(self, between_batches: Callable[[], None]) -> dict[str, dict[str, float]]:
        """For each pair, every criterion, so that choosing another later needs no training."""
        self._translator.model.eval()
        scores = {}
        for pair, held_out in self._sets.items():
            loss, lines = self._loss_and_lines(held_out.examples, between_batches)
            scores[pair] = {"loss": loss}
            for name, metric in metrics_for(self._training.tokenizers[pair]).items():
                scores[pair][name] = float(metric.corpus_score(lines, [held_out.references]).score)
        return scores
