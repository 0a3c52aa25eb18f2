"""The sets of models that the questions compare, as config/gap/ names them."""

from findings.answers import BySeed
from findings.measured import Models
from isomt.storage.columns import MAIN

RUSSIAN, CHINESE = "en-ru", "en-zh"
LANGUAGES = {"Russian": RUSSIAN, "Chinese": CHINESE}

BI, MULTI, ONE_VOCABULARY = Models("bi"), Models("multi"), Models("bi", "multi_vocabulary")
MOVED_TAG, DOUBLED_TAG = Models("multi", "tag-decoder"), Models("multi", "tag-both")
TWO_TAGS, CIPHER = Models("bi", "two_tags"), Models("bi", "cipher")
HALF_DATA = Models("bi", "half-data")

# What shares the Russian decoder, from the most alike to the least.
COMPANIONS = {
    "a second tag": TWO_TAGS,
    "a cipher": CIPHER,
    "Ukrainian": Models("multi", group="ru-uk"),
    "Chinese": MULTI,
}
WIDTHS = {24: "options.encoder_embed_dim-24", 48: MAIN, 96: "options.encoder_embed_dim-96"}
TARGETS = {
    2: MULTI,
    3: Models("multi", group="ru-zh-de"),
    4: Models("multi", group="ru-zh-de-uk"),
}
REMEDIES = {
    "Own last layer": Models("multi", "own-layer"),
    "Isotropy term": Models("multi", "spread"),
}


def minus(first: Models, second: Models, *score: str) -> BySeed:
    return lambda: first(*score) - second(*score)


def gap_within(variant: str, *score: str) -> BySeed:
    """For a variant that changes both systems."""
    return minus(Models("bi", variant), Models("multi", variant), *score)
