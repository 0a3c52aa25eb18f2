"""What the jobs that sample a training set and learn its vocabularies are told."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sampling:
    pairs: list[str]
    pair: str
    reversed: list[bool]  # for each pair: is its corpus stored the other way round?
    balance: bool
    pivot: str | None  # the language to join on, for multiparallel data
    max_pairs: int | None
    seed: int
    may_fall_short: bool = False  # of another experiment's size
    disjoint_in: list[str] | None = None  # each pair's language whose sentences no other may have


@dataclass(frozen=True)
class VocabularySpec:
    size: int
    type: str
    character_coverage: float
    byte_fallback: bool
    normalization: str
    max_sentences: int
    tags: list[str]
    may_fall_short: bool = False  # of `size`, where the text cannot fill it
    # To extend a starting model's: for each text, its sides whose language that has not seen.
    new_sides: list[list[int]] = field(default_factory=list)


@dataclass(frozen=True)
class WantedVocabulary:
    spec: VocabularySpec
    pairs: list[str]
    setting: str
    path: str  # where it will be
