"""The paper's claims, in our words. Each is a difference that is positive where the claim holds."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from isomt.geometry.intervals import Score
from isomt.inference.evidence import (
    Cells,
    Evidence,
    each_group,
    each_pair,
    lower_at_scale,
    smaller_for_same_script,
)
from isomt.inference.scores import Cell
from isomt.storage.columns import LEAST_OVERLAP, SIMILAR_TOKEN_COUNTS

SMALL_DIFFERENCE = 0.02  # ours, where the paper gives no figure


def _encoder_gain(evidence: Evidence, cell: Cell) -> Score:
    return evidence.gap(cell, "encoder") * -1


def _multiparallel(evidence: Evidence, cell: Cell) -> bool:
    return cell.setting in evidence.multiparallel


def _shared_sources(evidence: Evidence, cell: Cell) -> bool:
    return _multiparallel(evidence, cell) and evidence.has_one_source(cell.group)


def _related(evidence: Evidence, cell: Cell) -> bool:
    return _multiparallel(evidence, cell) and cell.group in evidence.same_script_groups


def _centring_gain(evidence: Evidence, cell: Cell) -> Score:
    centred = evidence.scores.get(cell, "multi", "decoder", "isoscore_centred")
    return centred - evidence.multi(cell, "decoder")


@dataclass(frozen=True)
class Claim:
    name: str
    section: str
    text: str
    cells: Cells
    about: str = "any"  # or "scale", or "multiparallel": where it can be tested
    ties_hold: bool = False
    premise: Cells | None = None  # a second difference, which must be positive too
    within: float | None = None  # the claim is that the difference is smaller than this, either way
    is_in_the_summary: bool = False  # and so is measured in the other ways too


CLAIMS = (
    Claim(
        "decoder_isoscore",
        "4.1",
        "The bilingual decoder has the higher IsoScore.",
        each_pair(lambda evidence, cell: evidence.gap(cell, "decoder")),
        is_in_the_summary=True,
    ),
    Claim(
        "decoder_id",
        "4.1",
        "The bilingual decoder has the higher intrinsic dimension.",
        each_pair(lambda evidence, cell: evidence.gap(cell, "decoder", "id")),
    ),
    Claim(
        "decoder_spectrum",
        "4.1",
        "The bilingual decoder's singular values fall off more slowly.",
        each_pair(lambda evidence, cell: evidence.gap(cell, "decoder", "mean_singular_value")),
    ),
    Claim(
        "encoder_isoscore",
        "4.2",
        "The multilingual encoder has the higher IsoScore.",
        each_pair(_encoder_gain),
        is_in_the_summary=True,
    ),
    Claim(
        "loss_exceeds_gain",
        "4.2",
        "The multilingual encoder gains IsoScore, and the decoder loses more than that.",
        each_pair(
            lambda evidence, cell: evidence.gap(cell, "decoder") - _encoder_gain(evidence, cell)
        ),
        premise=each_pair(_encoder_gain),
    ),
    Claim(
        "encoder_shared",
        "4.2",
        f"Pooling the pairs moves the encoder's IsoScore by less than {SMALL_DIFFERENCE}.",
        each_pair(lambda evidence, cell: evidence.separation(cell, "encoder")),
        within=SMALL_DIFFERENCE,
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
            lambda evidence, cell: evidence.gap(cell, "", "bleu"),
            lambda evidence, cell: cell.setting == evidence.larger and evidence.grew(cell, "multi"),
        ),
        about="scale",
        ties_hold=True,
    ),
    Claim(
        "transfer_when_small",
        "4.3",
        "At the smaller scale, the multilingual model's BLEU is higher.",
        each_pair(
            lambda evidence, cell: evidence.gap(cell, "", "bleu") * -1,
            lambda evidence, cell: (
                cell.setting == evidence.smaller and evidence.grew(cell, "multi")
            ),
        ),
        about="scale",
    ),
    Claim(
        "multiparallel_encoder",
        "4.4",
        "The multilingual encoder has the higher IsoScore even when all pairs share their sources.",
        each_pair(_encoder_gain, _shared_sources),
        about="multiparallel",
    ),
    Claim(
        "related_decoder",
        "4.4",
        "On multiparallel data with targets in one script, the multilingual decoder scores higher.",
        each_pair(lambda evidence, cell: evidence.gap(cell, "decoder") * -1, _related),
        about="multiparallel",
    ),
    Claim(
        "related_gap",
        "4.4",
        "On multiparallel data, the bilingual decoder's lead shrinks when targets share a script.",
        smaller_for_same_script(lambda evidence, cell: evidence.gap(cell, "decoder")),
        about="multiparallel",
    ),
    Claim(
        "decoder_separation",
        "4.5",
        "The multilingual decoder's pooled IsoScore is below each language's.",
        each_pair(lambda evidence, cell: evidence.separation(cell, "decoder")),
        is_in_the_summary=True,
    ),
    Claim(
        "separation_is_decoders",
        "4.5",
        "Pooling costs the decoder more IsoScore than the encoder.",
        each_pair(
            lambda evidence, cell: (
                evidence.separation(cell, "decoder") - evidence.separation(cell, "encoder")
            )
        ),
    ),
    Claim(
        "language_directions",
        "4.5",
        "Offsets between languages lower the pooled score: centring each language raises it.",
        each_group(_centring_gain),
    ),
    Claim(
        "related_separation",
        "4.5",
        "On multiparallel data, pooling costs the decoder less when targets share a script.",
        smaller_for_same_script(lambda evidence, cell: evidence.separation(cell, "decoder")),
        about="multiparallel",
    ),
    Claim(
        "layers_by_language",
        "4.5.1",
        "Each language's IsoScore rises from the multilingual decoder's layer 1 to its last.",
        each_pair(lambda evidence, cell: evidence.rise(cell)),
    ),
    Claim(
        "layers_pooled",
        "4.5.1",
        f"From layer 1 on, the pooled IsoScore falls, or rises by less than {SMALL_DIFFERENCE}.",
        each_group(lambda evidence, cell: Score(SMALL_DIFFERENCE) - evidence.rise(cell)),
    ),
)


@dataclass(frozen=True)
class VocabularyClaim:
    """Of section 3.3. It is counted in the vocabulary audit, not estimated."""

    name: str
    text: str
    margins: Callable[[pd.DataFrame], pd.Series]


VOCABULARY_CLAIMS = (
    VocabularyClaim(
        "vocabulary_overlap",
        f"Each multilingual vocabulary holds at least {LEAST_OVERLAP:.0%} of the bilingual one.",
        lambda audit: audit["overlap"].astype(float) - LEAST_OVERLAP,
    ),
    VocabularyClaim(
        "similar_tokenisation",
        f"Both vocabularies give the targets as many tokens, within {SIMILAR_TOKEN_COUNTS:.0%}.",
        lambda audit: SIMILAR_TOKEN_COUNTS - (audit["token_ratio"].astype(float) - 1).abs(),
    ),
)
