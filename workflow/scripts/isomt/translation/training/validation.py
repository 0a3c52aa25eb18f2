"""Scoring a model in training on each pair's validation set. Its processes share the work."""

from collections.abc import Callable

import torch

from isomt.quality.metrics.bleu import bleu
from isomt.quality.metrics.chrf import chrf
from isomt.translation.training.settings import Training
from isomt.translation.training.team import Team
from isomt.translation.training.trainable import Trainable
from isomt.translation.translator import Example, scored_tokens


class Interrupted(Exception):
    """A signal asked the job to end."""


class Validator:
    def __init__(self, trainable: Trainable, training: Training, team: Team) -> None:
        self._translator, self._sets = trainable.translator, trainable.validation_sets
        self._training, self._team = training, team

    def _loss_and_lines(
        self, examples: list[Example], between_batches: Callable[[], None]
    ) -> tuple[float, list[str]]:
        translator, team = self._translator, self._team

        def stop_if_signalled() -> None:
            between_batches()
            if team.signals:
                raise Interrupted

        contribution: tuple[float, list[str]] | bool
        try:
            beam = self._training.validation.beam
            lines = translator.translate(examples, beam, stop_if_signalled, team.share)
            contribution = translator.total_loss(examples, team.share), lines
        except (Interrupted, torch.cuda.OutOfMemoryError) as fault:
            contribution = isinstance(fault, Interrupted)
        # All end alike, so that the first process saves whichever of them met the fault.
        shares = team.gather(contribution)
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
            for metric in (bleu, chrf):
                scorer = metric.scorer(self._training.tokenizers[pair])
                scores[pair][metric.name] = scorer.score(lines, held_out.references)
        return scores
