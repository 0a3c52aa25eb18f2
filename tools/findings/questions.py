"""The contrasts of each table in docs/findings.md. docs/gap/plan.md lists the planned ones."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from findings.answers import BITS_A_CHARACTER, BLEU, BySeed, Contrast, exploratory
from findings.measured import (
    MAIN_GROUP,
    SECOND_GROUP,
    Models,
    gap,
    gap_at_equal_quality,
    gap_at_snapshot,
)
from isomt.report.equal_quality import BITS
from isomt.storage.columns import POOLED

BI, MULTI, RUSSIAN = Models("bi"), Models("multi"), "en-ru"
ONE_VOCABULARY, MOVED_TAG = Models("bi", "multi_vocabulary"), Models("multi", "tag-decoder")
# What shares the Russian decoder, from the most alike to the least.
COMPANIONS = {
    "a second tag": Models("bi", "two_tags"),
    "a cipher": Models("bi", "cipher"),
    "Ukrainian": Models("multi", group="ru-uk"),
    "Chinese": MULTI,
}


def _minus(first: Models, second: Models, *score: str) -> BySeed:
    return lambda: first(*score) - second(*score)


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

    one_vocabulary = Contrast("ru-zh: with one vocabulary", _minus(ONE_VOCABULARY, MULTI))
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
        exploratory(f"{pair} with one vocabulary", _minus(ONE_VOCABULARY, MULTI, "decoder", pair))
        for pair in (RUSSIAN, "en-zh")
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
    for name, moved in {"Moved": MOVED_TAG, "Doubled": Models("multi", "tag-both")}.items():
        for side in ("decoder", "encoder"):
            contrasts += [
                Contrast(f"{name}: change in the {side}'s gap", _minus(MULTI, moved, side)),
                exploratory(f"{name}: what is left of it", _minus(BI, moved, side)),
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
            _minus(MULTI, MOVED_TAG, "decoder_content"),
        ),
        exploratory("Change in BLEU", _minus(MOVED_TAG, MULTI, "bleu"), BLEU),
        exploratory("Change in bits a character", _minus(MOVED_TAG, MULTI, BITS), BITS_A_CHARACTER),
        exploratory("Left at the decoder's embeddings", _minus(BI, MOVED_TAG, "decoder_layer0")),
        exploratory("Left at the encoder's embeddings", _minus(BI, MOVED_TAG, "encoder_layer0")),
        exploratory("Left of the gap with one vocabulary too", _minus(ONE_VOCABULARY, MOVED_TAG)),
    ]


def _language() -> list[Contrast]:
    losses = [
        Contrast(f"Russian's loss beside {name}", _minus(BI, models, "decoder", RUSSIAN))
        for name, models in COMPANIONS.items()
    ]
    steps = [
        Contrast(f"From {name} to {next_name}", _minus(models, following, "decoder", RUSSIAN))
        for (name, models), (next_name, following) in pairwise(COMPANIONS.items())
    ]
    for_chinese = [
        exploratory(f"Chinese's loss beside {name}", _minus(BI, models, "decoder", "en-zh"))
        for name, models in list(COMPANIONS.items())[:2]
    ]
    return [*losses, *steps, *for_chinese]


def _capacity() -> list[Contrast]:
    def gap_at(width: int) -> pd.Series:
        variant = f"options.encoder_embed_dim-{width}"
        return Models("bi", variant)() - Models("multi", variant)()

    def slope() -> pd.Series:
        groups = {2: MAIN_GROUP, 3: "ru-zh-de", 4: "ru-zh-de-uk"}
        scores = pd.DataFrame(
            {count: Models("multi", group=name)(pair=RUSSIAN) for count, name in groups.items()}
        )
        return pd.Series(np.polyfit(list(groups), scores.T, 1)[0], scores.index)

    return [
        Contrast("The gap at width 96 minus that at 24", lambda: gap_at(96) - gap_at(24)),
        Contrast("Russian's score, for each further target", slope),
    ]


def _remedies() -> list[Contrast]:
    contrasts = []
    for name, variant in {"Own last layer": "own-layer", "Isotropy term": "spread"}.items():
        remedied = Models("multi", variant)
        contrasts += [
            Contrast(f"{name}: change in the gap", _minus(MULTI, remedied)),
            exploratory(f"{name}: the gap left", _minus(BI, remedied)),
            Contrast(f"{name}: change in BLEU", _minus(remedied, MULTI, "bleu"), BLEU),
            Contrast(f"{name}: change in bits", _minus(remedied, MULTI, BITS), BITS_A_CHARACTER),
        ]
    return contrasts


def _elsewhere() -> list[Contrast]:
    def against(change: str, other: str, *score: str) -> BySeed:
        return lambda: MULTI.after(change, *score) - MULTI.after(other, *score)

    bi, multi = (Models(system, "decoder-only") for system in ("bi", "multi"))
    return [
        Contrast("The gap in token states", partial(gap, "decoder_tokens")),
        Contrast("The gap in a decoder-only model", _minus(bi, multi)),
        Contrast(
            "Offsets removed, minus random: a pair's score", against("remove", "random", "decoder")
        ),
        Contrast(
            "Offsets removed, minus random: the pooled score",
            against("remove", "random", "decoder", POOLED),
        ),
        Contrast("Offsets removed, minus random: BLEU", against("remove", "random", "bleu"), BLEU),
        exploratory(
            "Offsets removed, minus untouched: a pair's score", against("remove", "none", "decoder")
        ),
        exploratory(
            "Offsets removed: off-target rate", partial(MULTI.after, "remove", "off_target_rate")
        ),
        exploratory(
            "Offsets swapped: off-target rate", partial(MULTI.after, "swap", "off_target_rate")
        ),
    ]


def gaps_by_condition(side: str) -> list[Contrast]:
    """The figure's rows: `bi` minus the model that shares its decoder."""
    against_bi = {
        "Tag moved to the decoder": MOVED_TAG,
        "Tag in source and decoder": Models("multi", "tag-both"),
        "One language, two tags": Models("bi", "two_tags"),
        "One language and its cipher": Models("bi", "cipher"),
        "Own last decoder layer": Models("multi", "own-layer"),
        "Isotropy term in the loss": Models("multi", "spread"),
    }
    rows: dict[str, BySeed] = {
        "Russian and Chinese": partial(gap, side),
        "German and Ukrainian": partial(gap, side, SECOND_GROUP),
        "Russian and Ukrainian": partial(gap, side, "ru-uk"),
        "Length regressed out": partial(gap, f"{side}_without_length"),
        "One vocabulary": _minus(ONE_VOCABULARY, MULTI, side),
        "Equal bits a character": partial(gap_at_equal_quality, MULTI, side=side),
        **{label: _minus(BI, models, side) for label, models in against_bi.items()},
        "Token states, plain score": partial(gap, f"{side}_tokens"),
    }
    return [exploratory(*row) for row in rows.items()]


TABLES = {
    "gap": _gap(),
    "gap_explored": _gap_explored(),
    "tag": _tag(),
    "tag_explored": _tag_explored(),
    "language": _language(),
    "capacity": _capacity(),
    "remedies": _remedies(),
    "elsewhere": _elsewhere(),
}
CONTRASTS = [contrast for table in TABLES.values() for contrast in table]
