"""Any amount of bitext from the bundled corpus, varied enough that no cache is flattered."""

import lzma
import random
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UNSEEN_WORDS = 0.06
_LONGEST_CAPTION = 90  # characters
_REPEATED_PAIRS = 0.05


def _with_new_words(sentence: str, chance: random.Random) -> str:
    words = sentence.split(" ")
    for index, word in enumerate(words):
        if chance.random() < UNSEEN_WORDS:
            words[index] = word + "".join(
                chance.choices(word + sentence[:20].replace(" ", ""), k=4)
            )
    return " ".join(words)


def _bundled(corpus: str, target: str) -> list[tuple[str, str]]:
    paths = (ROOT / f"resources/corpora/{corpus}.{code}.xz" for code in ("en", target))
    sides = (lzma.decompress(path.read_bytes()).decode().split("\n")[:-1] for path in paths)
    return list(zip(*sides, strict=True))


def captions(split: str, target: str) -> list[tuple[str, str]]:
    """Clean pairs that are no longer than most of Multi30k's."""
    pairs = _bundled(f"multiparallel/{split}", target)
    return [pair for pair in pairs if len(pair[0]) <= _LONGEST_CAPTION]


def synthetic_pairs(target: str, count: int) -> Iterator[tuple[str, str]]:
    """Each joins one to three real pairs, noise included, since those are shorter than news."""
    real, chance = _bundled(f"bitext/train.en-{target}", target), random.Random(0)
    pair = real[0]
    for _ in range(count):
        if chance.random() > _REPEATED_PAIRS:
            sources, targets = zip(
                *chance.choices(real, k=chance.choice((1, 2, 2, 3))), strict=True
            )
            pair = (
                _with_new_words(" ".join(sources), chance),
                _with_new_words(" ".join(targets), chance),
            )
        yield pair
