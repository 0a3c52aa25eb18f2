"""The findings about one pair's scores: what makes them unsound, or takes them away."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from isomt.geometry.artefacts import artefacts_of
from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.documents import RUNS
from isomt.geometry.far_rows import far_rows
from isomt.geometry.intervals import Score, are_enough, debiased_isoscore, units_of
from isomt.geometry.layers import Layer
from isomt.geometry.metrics import Measured
from isomt.jobs.findings import alarm, quoted, warn
from isomt.specs import is_one_language
from isomt.storage.bitext import read_pairs
from isomt.storage.columns import WITHOUT_FAR, SystemLabels

_NOTABLE = 0.01  # of IsoScore
_FEWEST_TO_TELL = 200  # rows
_MOST_QUOTED = 3


@dataclass(frozen=True)
class Doubts:
    labels: SystemLabels
    evaluation_sets: dict[str, Path]

    def _of_the_set(self, pair: str) -> str:
        return f"{self.labels['dev']} {pair} {self.labels['split']}"

    @property
    def _model(self) -> str:
        names = [str(self.labels[key]) for key in ("experiment", "group", "variant", "system")]
        return " ".join(names) + f" seed {self.labels['seed']}" * (self.labels["seed"] != "")

    def _of_the_model(self, pair: str) -> str:
        return f"{self._model} on {self._of_the_set(pair)}"

    def about_a_side(self, layers: list[tuple[Layer, dict[str, Measured]]]) -> None:
        for artefact in artefacts_of(layers):
            warn(f"{self._model} on {self.labels['dev']} {self.labels['split']}", artefact)

    def about_the_set(
        self, place: Layer, cloud: SentenceMeans, sentences: np.ndarray, documents: int
    ) -> None:
        """From a model's very last layer. It names no model, so all models' findings are one."""
        subject = self._of_the_set(place.pair)
        if not are_enough(np.bincount(units_of(cloud.sentences))):
            alarm(
                subject,
                "nearly all of it is in four documents or fewer, so it has no debiased score, no "
                "interval and no claim. Add text from more documents.",
            )
        elif not documents and place.n >= _FEWEST_TO_TELL:
            by_row = debiased_isoscore(cloud.points, sentences)
            if cloud.debiased.value - by_row.value > _NOTABLE:
                warn(
                    subject,
                    "its neighbouring sentences are alike, as in running text, but it has no "
                    f"document ids. It was cut into {RUNS} blocks, and each block counts as one "
                    "document. If it really has fewer than about 30 documents, "
                    "its scores are still too low: give each sentence's document id with the key "
                    "`documents`.",
                )
        if place.n <= place.dim:
            warn(
                subject,
                f"it has {place.n} sentences for {place.dim} dimensions, so the plain scores are "
                "strongly biased. Read the debiased ones, or add sentences.",
            )

    def about_the_scores(
        self, place: Layer, cloud: SentenceMeans, scores: dict[str, Measured]
    ) -> None:
        """A layer before the last is told of only where it has lost its score."""
        with_all = cloud.debiased
        without = cast(Score | None, scores.get(f"isoscore_debiased{WITHOUT_FAR}"))
        subject, layer = self._of_the_model(place.pair), f"{place.side} layer {place.layer}"
        if not are_enough(np.bincount(units_of(cloud.sentences))):
            return
        if not with_all.is_known:
            rows = f", above all {self._quoted(place.pair, cloud)}" if without else ""
            alarm(subject, f"{layer} has no debiased score: too few rows hold its variance{rows}.")
        elif place.is_final_layer and without and abs(with_all.value - without.value) > _NOTABLE:
            warn(
                subject,
                f"{layer} scores {with_all.value:.3f}, but {without.value:.3f} without "
                f"{self._quoted(place.pair, cloud)}. Check whether that text belongs in the set.",
            )

    def _quoted(self, pair: str, cloud: SentenceMeans) -> str:
        rows = far_rows(cloud.points)
        shown = 1 if is_one_language(pair) else 0
        sources = [sides[shown] for sides in read_pairs(self.evaluation_sets[pair])]
        named = [f"sentence {row + 1}{quoted(sources[row])}" for row in rows[:_MOST_QUOTED]]
        further = ", ".join(str(row + 1) for row in rows[_MOST_QUOTED:][:20])
        return ", ".join(named) + f", and {len(rows) - len(named)} more ({further})" * bool(further)
