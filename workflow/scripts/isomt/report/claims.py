"""The paper's claims, in our words. Each is a difference that is positive where the claim holds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import pandas as pd

from isomt.geometry.intervals import Estimate, mean
from isomt.metrics import LEAST_OVERLAP, SIMILAR_TOKEN_COUNTS
from isomt.report.scores import Cell, Scores

SMALL_DIFFERENCE = 0.02  # ours, where the paper gives no figure


@dataclass(frozen=True)
class Evidence:
    scores: Scores
    multiparallel: list[str]
    same_script_groups: list[str]
    larger: str | None = None  # for claims about scale: the two experiments
    smaller: str | None = None

    @cached_property
    def metric(self) -> str:
        """The paper published the plain score only."""
        return "isoscore_debiased" if self.scores.has("isoscore_debiased") else "isoscore"

    def multi(self, cell: Cell, side: str, layer: int | None = None) -> Estimate:
        return self.scores.get(cell, "multi", side, self.metric, layer=layer)

    def gap(self, cell: Cell, side: str, metric: str | None = None) -> Estimate:
        return self.scores.gap(cell, side, metric or self.metric)

    def separation(self, cell: Cell, side: str) -> Estimate:
        return self.multi(cell, side) - self.multi(cell.pooled, side)

    def rise(self, cell: Cell) -> Estimate:
        """From the first decoder layer's output to the last's."""
        if pd.isna(self.scores.get(cell, "multi", "decoder", self.metric, layer=2).value):
            return Estimate(float("nan"))
        return self.multi(cell, "decoder") - self.multi(cell, "decoder", layer=1)


Measure = Callable[[Evidence, Cell], Estimate]
Cells = Callable[[Evidence], Iterator[dict[str, Estimate]]]  # each cell's estimate by seed


def each_pair(measure: Measure, where: Callable[[Evidence, Cell], bool] = lambda *_: True) -> Cells:
    return lambda evidence: (
        {cell.seed: measure(evidence, cell) for cell in cells}
        for cells in evidence.scores.runs(pooled=True)
        if cells[0] != cells[0].pooled and where(evidence, cells[0])
    )


def each_group(measure: Measure) -> Cells:
    return lambda evidence: (
        {cell.seed: measure(evidence, cell) for cell in cells}
        for cells in evidence.scores.runs(pooled=True)
        if cells[0] == cells[0].pooled
    )


def smaller_for_same_script(measure: Measure) -> Cells:
    """A cell for each two groups of a multiparallel experiment, of which one shares a script."""

    def cells(evidence: Evidence) -> Iterator[dict[str, Estimate]]:
        groups: dict[tuple[str, str], dict[str, list[Estimate]]] = {}
        for cell in (cell for run in evidence.scores.runs() for cell in run):
            if cell.setting in evidence.multiparallel:
                by_seed = groups.setdefault((cell.setting, cell.group), {})
                by_seed.setdefault(cell.seed, []).append(measure(evidence, cell))
        for same, other in product(groups, repeat=2):
            shares = [group in evidence.same_script_groups for _, group in (same, other)]
            if same[0] == other[0] and shares == [True, False]:
                yield {
                    seed: mean(groups[other][seed]) - mean(it) for seed, it in groups[same].items()
                }

    return cells


def lower_at_scale(side: str, pooled: bool = False) -> Cells:
    def cells(evidence: Evidence) -> Iterator[dict[str, Estimate]]:
        for run, system in product(evidence.scores.runs(pooled=True), ("multi", "bi")):
            if run[0].setting == evidence.smaller and (run[0] == run[0].pooled) == pooled:
                yield {
                    cell.seed: evidence.scores.get(cell, system, side, evidence.metric)
                    - evidence.scores.get(
                        replace(cell, setting=str(evidence.larger)), system, side, evidence.metric
                    )
                    for cell in run
                }

    return cells


def _within_margin(difference: Estimate) -> Estimate:
    return Estimate(SMALL_DIFFERENCE) - difference * (1 if difference.value >= 0 else -1)


def _loss_beyond_gain(evidence: Evidence, cell: Cell) -> Estimate:
    """A loss in the encoder is no evidence that the decoder loses anything."""
    loss, gain = evidence.gap(cell, "decoder"), evidence.gap(cell, "encoder") * -1
    return loss if gain.value <= 0 else loss - gain


def _multiparallel(evidence: Evidence, cell: Cell) -> bool:
    return cell.setting in evidence.multiparallel


def _related(evidence: Evidence, cell: Cell) -> bool:
    return _multiparallel(evidence, cell) and cell.group in evidence.same_script_groups


def _centring_gain(evidence: Evidence, cell: Cell) -> Estimate:
    centred = evidence.scores.get(cell, "multi", "decoder", "isoscore_centred")
    return centred - evidence.multi(cell, "decoder")


@dataclass(frozen=True)
class Claim:
    name: str
    section: str
    text: str
    cells: Cells
    compares_systems: bool = True
    about: str = "any"  # or "scale", or "multiparallel": where it can be tested
    ties_hold: bool = False


CLAIMS = (
    Claim(
        "decoder_isoscore",
        "4.1",
        "The bilingual decoder has the higher IsoScore.",
        each_pair(lambda it, cell: it.gap(cell, "decoder")),
    ),
    Claim(
        "decoder_id",
        "4.1",
        "The bilingual decoder has the higher intrinsic dimension.",
        each_pair(lambda it, cell: it.gap(cell, "decoder", "id")),
    ),
    Claim(
        "decoder_spectrum",
        "4.1",
        "The bilingual decoder's singular values fall off more slowly.",
        each_pair(lambda it, cell: it.gap(cell, "decoder", "mean_singular_value")),
    ),
    Claim(
        "encoder_isoscore",
        "4.2",
        "The multilingual encoder has the higher IsoScore.",
        each_pair(lambda it, cell: it.gap(cell, "encoder") * -1),
    ),
    Claim(
        "loss_exceeds_gain",
        "4.2",
        "The multilingual decoder loses more IsoScore than its encoder gains, if it gains any.",
        each_pair(_loss_beyond_gain),
    ),
    Claim(
        "encoder_shared",
        "4.2",
        f"Pooling the pairs moves the encoder's IsoScore by less than {SMALL_DIFFERENCE}.",
        each_pair(lambda it, cell: _within_margin(it.separation(cell, "encoder"))),
        compares_systems=False,
    ),
    *(
        Claim(
            f"scale_{name}",
            "4.3",
            f"Training at the larger scale lowers {what} IsoScore.",
            cells,
            about="scale",
        )
        for name, what, cells in (
            ("decoder", "the decoder's", lower_at_scale("decoder")),
            ("encoder", "the encoder's", lower_at_scale("encoder")),
            ("pooled_decoder", "the pooled decoder's", lower_at_scale("decoder", pooled=True)),
            ("pooled_encoder", "the pooled encoder's", lower_at_scale("encoder", pooled=True)),
        )
    ),
    Claim(
        "interference_at_scale",
        "4.3",
        "At the larger scale, the multilingual model's BLEU is no higher.",
        each_pair(
            lambda it, cell: it.gap(cell, "", "bleu"), lambda it, cell: cell.setting == it.larger
        ),
        about="scale",
        ties_hold=True,
    ),
    Claim(
        "transfer_when_small",
        "4.3",
        "At the smaller scale, the multilingual model's BLEU is higher.",
        each_pair(
            lambda it, cell: it.gap(cell, "", "bleu") * -1,
            lambda it, cell: cell.setting == it.smaller,
        ),
        about="scale",
    ),
    Claim(
        "multiparallel_encoder",
        "4.4",
        "The multilingual encoder has the higher IsoScore even when all pairs share their sources.",
        each_pair(lambda it, cell: it.gap(cell, "encoder") * -1, _multiparallel),
        about="multiparallel",
    ),
    Claim(
        "related_decoder",
        "4.4",
        "On multiparallel data with targets in one script, the multilingual decoder scores higher.",
        each_pair(lambda it, cell: it.gap(cell, "decoder") * -1, _related),
        about="multiparallel",
    ),
    Claim(
        "related_gap",
        "4.4",
        "On multiparallel data, the bilingual decoder's lead shrinks when targets share a script.",
        smaller_for_same_script(lambda it, cell: it.gap(cell, "decoder")),
        about="multiparallel",
    ),
    Claim(
        "decoder_separation",
        "4.5",
        "The multilingual decoder's pooled IsoScore is below each language's.",
        each_pair(lambda it, cell: it.separation(cell, "decoder")),
        compares_systems=False,
    ),
    Claim(
        "separation_is_decoders",
        "4.5",
        "Pooling costs the decoder more IsoScore than the encoder.",
        each_pair(lambda it, cell: it.separation(cell, "decoder") - it.separation(cell, "encoder")),
        compares_systems=False,
    ),
    Claim(
        "language_directions",
        "4.5",
        "Offsets between languages lower the pooled score: centring each language raises it.",
        each_group(_centring_gain),
        compares_systems=False,
    ),
    Claim(
        "related_separation",
        "4.5",
        "On multiparallel data, pooling costs the decoder less when targets share a script.",
        smaller_for_same_script(lambda it, cell: it.separation(cell, "decoder")),
        about="multiparallel",
    ),
    Claim(
        "layers_by_language",
        "4.5.1",
        "Each language's IsoScore rises through the multilingual decoder.",
        each_pair(lambda it, cell: it.rise(cell)),
        compares_systems=False,
    ),
    Claim(
        "layers_pooled",
        "4.5.1",
        f"The pooled IsoScore falls through the decoder, or rises by less than {SMALL_DIFFERENCE}.",
        each_group(lambda it, cell: Estimate(SMALL_DIFFERENCE) - it.rise(cell)),
        compares_systems=False,
    ),
)

# Section 3.3, from the vocabulary audit's columns. They are counted, not estimated.
VOCABULARY_CLAIMS: dict[str, tuple[str, Callable[[pd.DataFrame], pd.Series]]] = {
    "vocabulary_overlap": (
        f"Each multilingual vocabulary holds at least {LEAST_OVERLAP:.0%} of the bilingual one.",
        lambda audit: audit["overlap"].astype(float) - LEAST_OVERLAP,
    ),
    "similar_tokenisation": (
        f"Both vocabularies give the targets as many tokens, within {SIMILAR_TOKEN_COUNTS:.0%}.",
        lambda audit: SIMILAR_TOKEN_COUNTS - (audit["token_ratio"].astype(float) - 1).abs(),
    ),
}
