"""The contrasts of each table in docs/findings.md. docs/gap/plan.md lists the planned ones."""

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
    gap_at_last_epoch,
)
from isomt.report.equal_quality import BITS
from isomt.storage.columns import POOLED

BI, MULTI, RUSSIAN = Models("bi"), Models("multi"), "en-ru"
# What shares the Russian decoder, from the most alike to the least.
COMPANIONS = {
    "a second tag": Models("bi", "two_tags"),
    "a cipher": Models("bi", "cipher"),
    "Ukrainian": Models("multi", group="ru-uk"),
    "Chinese": MULTI,
}


def _minus(first: Models, second: Models, *score: str) -> BySeed:
    return lambda: first(*score) - second(*score)


def _of_group(group: str) -> list[Contrast]:
    def at_equal_bits(pair: str | None = None) -> BySeed:
        return partial(gap_at_equal_quality, group, pair)

    return [
        Contrast(f"{group}: the gap", partial(gap, "decoder", group)),
        Contrast(f"{group}: without length", partial(gap, "decoder_without_length", group)),
        Contrast(f"{group}: at equal bits", at_equal_bits()),
        *(
            exploratory(f"{group}: at equal bits, {pair}", at_equal_bits(pair))
            for pair in (f"en-{target}" for target in group.split("-"))
        ),
        exploratory(f"{group}: at the last epoch", partial(gap_at_last_epoch, group)),
        exploratory(f"{group}: the encoder's gap", partial(gap, "encoder", group)),
    ]


def _gap() -> list[Contrast]:
    shared = Models("bi", "multi_vocabulary")
    return [
        *_of_group(MAIN_GROUP),
        Contrast("ru-zh: with one vocabulary", _minus(shared, MULTI)),
        exploratory("ru-zh: bits a character then", _minus(shared, MULTI, BITS), BITS_A_CHARACTER),
        exploratory("ru-zh: the change that it makes", _minus(shared, BI)),
        exploratory("ru-zh: in plain IsoScore", partial(gap, "decoder_plain")),
        exploratory("ru-zh: without tag and EOS", partial(gap, "decoder_content")),
        exploratory("ru-zh: at the embeddings", partial(gap, "decoder_layer0")),
        *_of_group(SECOND_GROUP),
    ]


def _tag() -> list[Contrast]:
    contrasts = []
    for place in ("decoder", "both"):
        moved = Models("multi", f"tag-{place}")
        for side in ("decoder", "encoder"):
            contrasts += [
                Contrast(f"`{place}`: change in the {side}'s gap", _minus(MULTI, moved, side)),
                exploratory(f"`{place}`: the {side}'s gap left", _minus(BI, moved, side)),
            ]
        contrasts.append(
            exploratory(f"`{place}`: change in BLEU", _minus(moved, MULTI, "bleu"), BLEU)
        )
    without_either = _minus(Models("bi", "multi_vocabulary"), Models("multi", "tag-decoder"))
    return [*contrasts, exploratory("`decoder`, and one vocabulary: the gap left", without_either)]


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
        Contrast("Removed minus random: a pair's score", against("remove", "random", "decoder")),
        Contrast(
            "Removed minus random: the pooled score", against("remove", "random", "decoder", POOLED)
        ),
        Contrast("Removed minus random: BLEU", against("remove", "random", "bleu"), BLEU),
        exploratory(
            "Removed minus untouched: a pair's score", against("remove", "none", "decoder")
        ),
        exploratory("Removed: off-target rate", partial(MULTI.after, "remove", "off_target_rate")),
        exploratory("Swapped: off-target rate", partial(MULTI.after, "swap", "off_target_rate")),
    ]


def gaps_by_condition(side: str) -> list[Contrast]:
    """The figure's rows: `bi` minus the model that shares its decoder."""
    against_bi = {
        "Tag in the decoder": Models("multi", "tag-decoder"),
        "Tag in both": Models("multi", "tag-both"),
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
        "One vocabulary": _minus(Models("bi", "multi_vocabulary"), MULTI, side),
        "Equal bits a character": partial(gap_at_equal_quality, MAIN_GROUP, side=side),
        **{label: _minus(BI, models, side) for label, models in against_bi.items()},
        "Token states": partial(gap, f"{side}_tokens"),
    }
    return [exploratory(*row) for row in rows.items()]


TABLES = {
    "gap": _gap(),
    "tag": _tag(),
    "language": _language(),
    "capacity": _capacity(),
    "remedies": _remedies(),
    "elsewhere": _elsewhere(),
}
CONTRASTS = [contrast for table in TABLES.values() for contrast in table]
