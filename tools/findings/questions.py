"""The contrasts of each table in docs/findings.md. docs/gap/plan.md lists the planned ones."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from findings.answers import BITS_A_CHARACTER, BLEU, BySeed, Contrast, exploratory
from findings.compared import (
    BI,
    CHINESE,
    CIPHER,
    COMPANIONS,
    DOUBLED_TAG,
    HALF_DATA,
    LANGUAGES,
    MOVED_TAG,
    MULTI,
    ONE_VOCABULARY,
    REMEDIES,
    RUSSIAN,
    TARGETS,
    TWO_TAGS,
    WIDTHS,
    gap_within,
    minus,
)
from findings.measured import (
    MAIN_GROUP,
    SECOND_GROUP,
    Models,
    gap,
    gap_at_equal_quality,
    gap_at_snapshot,
)
from isomt.analyses.likelihood import BITS
from isomt.storage.columns import POOLED


def _gap() -> list[Contrast]:
    def of(group: str) -> list[Contrast]:
        return [
            Contrast(f"{group}: the gap", partial(gap, "decoder", group)),
            Contrast(f"{group}: without length", partial(gap, "decoder_without_length", group)),
            Contrast(
                f"{group}: at equal bits",
                partial(gap_at_equal_quality, Models("multi", group=group)),
            ),
        ]

    one_vocabulary = Contrast("ru-zh: with one vocabulary", minus(ONE_VOCABULARY, MULTI))
    return [*of(MAIN_GROUP), one_vocabulary, *of(SECOND_GROUP)]


def _gap_explored() -> list[Contrast]:
    at_equal_bits = [
        exploratory(
            f"en-{target} at equal bits",
            partial(gap_at_equal_quality, Models("multi", group=group), f"en-{target}"),
        )
        for group in (MAIN_GROUP, SECOND_GROUP)
        for target in group.split("-")
    ]
    with_one_vocabulary = [
        exploratory(f"{pair} with one vocabulary", minus(ONE_VOCABULARY, MULTI, "decoder", pair))
        for pair in LANGUAGES.values()
    ]
    return [
        *at_equal_bits,
        *with_one_vocabulary,
        exploratory("ru-zh after 750 updates", partial(gap_at_snapshot, MULTI, 750)),
        exploratory("ru-zh after the last epoch", partial(gap_at_snapshot, MULTI)),
        exploratory("ru-zh in plain IsoScore", partial(gap, "decoder_plain")),
        exploratory("ru-zh without the tag's and EOS's positions", partial(gap, "decoder_content")),
        exploratory("ru-zh at the decoder's embeddings", partial(gap, "decoder_layer0")),
        exploratory("ru-zh at the encoder's embeddings", partial(gap, "encoder_layer0")),
        exploratory("ru-zh at the encoder's last layer", partial(gap, "encoder")),
        exploratory("de-uk at the encoder's last layer", partial(gap, "encoder", SECOND_GROUP)),
    ]


def _tag() -> list[Contrast]:
    contrasts = []
    for name, moved in {"Moved": MOVED_TAG, "Doubled": DOUBLED_TAG}.items():
        for side in ("decoder", "encoder"):
            contrasts += [
                Contrast(f"{name}: change in the {side}'s gap", minus(MULTI, moved, side)),
                exploratory(f"{name}: what is left of it", minus(BI, moved, side)),
            ]
    return contrasts


def _tag_explored() -> list[Contrast]:
    def change(measure: Callable[[Models], pd.Series]) -> BySeed:
        return lambda: (measure(MOVED_TAG) - measure(MULTI)).dropna()

    return [
        exploratory("Change in the gap at equal bits", change(gap_at_equal_quality)),
        exploratory("Change in the gap after the last epoch", change(gap_at_snapshot)),
        exploratory(
            "Change in the gap without the tag's and EOS's positions",
            minus(MULTI, MOVED_TAG, "decoder_content"),
        ),
        exploratory("Change in BLEU", minus(MOVED_TAG, MULTI, "bleu"), BLEU),
        exploratory("Change in bits a character", minus(MOVED_TAG, MULTI, BITS), BITS_A_CHARACTER),
        exploratory("Left at the decoder's embeddings", minus(BI, MOVED_TAG, "decoder_layer0")),
        exploratory("Left at the encoder's embeddings", minus(BI, MOVED_TAG, "encoder_layer0")),
        exploratory("Left of the gap with one vocabulary too", minus(ONE_VOCABULARY, MOVED_TAG)),
    ]


def _language() -> list[Contrast]:
    drops = [
        Contrast(f"Russian's drop beside {name}", minus(BI, models, "decoder", RUSSIAN))
        for name, models in COMPANIONS.items()
    ]
    steps = [
        Contrast(f"Beside {later}, minus {name}", minus(models, following, "decoder", RUSSIAN))
        for (name, models), (later, following) in pairwise(COMPANIONS.items())
    ]
    return [*drops, *steps]


def _language_explored() -> list[Contrast]:
    def for_each_language(label: str, first: Models, second: Models) -> list[Contrast]:
        return [
            exploratory(f"{name}: {label}", minus(first, second, "decoder", pair))
            for name, pair in LANGUAGES.items()
        ]

    return [
        exploratory("Chinese: drop beside a second tag", minus(BI, TWO_TAGS, "decoder", CHINESE)),
        exploratory("Chinese: drop beside a cipher", minus(BI, CIPHER, "decoder", CHINESE)),
        *for_each_language("drop on half the data", BI, HALF_DATA),
        *for_each_language("the cipher's drop beyond that", HALF_DATA, CIPHER),
        exploratory(
            "Russian: the cipher's drop at equal bits",
            partial(gap_at_equal_quality, CIPHER, RUSSIAN),
        ),
        exploratory(
            "Russian: the cipher's drop at equal parameters",
            minus(ONE_VOCABULARY, CIPHER, "decoder", RUSSIAN),
        ),
        exploratory("Russian: bits added by the cipher", minus(CIPHER, BI, BITS, RUSSIAN)),
        exploratory("Russian: bits added by half the data", minus(HALF_DATA, BI, BITS, RUSSIAN)),
    ]


def _capacity() -> list[Contrast]:
    def slope(pair: str) -> pd.Series:
        scores = pd.DataFrame(
            {count: scores_with(pair=pair) for count, scores_with in TARGETS.items()}
        )
        return pd.Series(np.polyfit(list(TARGETS), scores.T, 1)[0], scores.index)

    wide, narrow = gap_within(WIDTHS[96]), gap_within(WIDTHS[24])
    return [
        Contrast("The gap at width 96 minus that at 24", lambda: wide() - narrow()),
        Contrast("Russian's score, for each target after the second", partial(slope, RUSSIAN)),
        exploratory("Chinese's score, for each target after the second", partial(slope, CHINESE)),
    ]


def _remedies() -> list[Contrast]:
    contrasts = []
    for name, remedied in REMEDIES.items():
        contrasts += [
            Contrast(f"{name}: change in the gap", minus(MULTI, remedied)),
            exploratory(f"{name}: the gap left", minus(BI, remedied)),
            exploratory(f"{name}: the encoder's gap left", minus(BI, remedied, "encoder")),
            Contrast(f"{name}: change in BLEU", minus(remedied, MULTI, "bleu"), BLEU),
            Contrast(f"{name}: change in bits", minus(remedied, MULTI, BITS), BITS_A_CHARACTER),
        ]
    return contrasts


def _against(change: str, other: str, *score: str) -> BySeed:
    return lambda: (MULTI.after(change, *score) - MULTI.after(other, *score)).dropna()


def _elsewhere() -> list[Contrast]:
    removed = "Offsets removed, minus random"
    return [
        Contrast("The gap in token states", partial(gap, "decoder_tokens")),
        Contrast("The gap in a decoder-only model", gap_within("decoder-only")),
        Contrast(f"{removed}: a pair's score", _against("remove", "random", "decoder")),
        Contrast(f"{removed}: the pooled score", _against("remove", "random", "decoder", POOLED)),
        Contrast(f"{removed}: BLEU", _against("remove", "random", "bleu"), BLEU),
    ]


def _elsewhere_explored() -> list[Contrast]:
    return [
        exploratory("The encoder's gap in token states", partial(gap, "encoder_tokens")),
        exploratory("Removed: change in a pair's score", _against("remove", "none", "decoder")),
        exploratory("Swapped: change in a pair's score", _against("swap", "none", "decoder")),
        exploratory("Removed: change in BLEU", _against("remove", "none", "bleu"), BLEU),
        *(
            exploratory(
                f"Swapped: change in {name}'s off-target rate",
                _against("swap", "none", "off_target_rate", pair),
            )
            for name, pair in LANGUAGES.items()
        ),
    ]


TABLES = {
    "gap": _gap(),
    "gap_explored": _gap_explored(),
    "tag": _tag(),
    "tag_explored": _tag_explored(),
    "language": _language(),
    "language_explored": _language_explored(),
    "capacity": _capacity(),
    "remedies": _remedies(),
    "elsewhere": _elsewhere(),
    "elsewhere_explored": _elsewhere_explored(),
}
CONTRASTS = [contrast for table in TABLES.values() for contrast in table]
