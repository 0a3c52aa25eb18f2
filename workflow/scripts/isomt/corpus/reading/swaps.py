"""Swapped sides in one script: a part's text should resemble its group's other text."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from math import hypot
from pathlib import Path

from isomt.errors import IsomtError
from isomt.storage import bitext
from isomt.storage.files import write_json

_PAIRS_TO_INSPECT = 500
_CLEARLY_NEARER = 0.1  # in cosine

Profile = dict[str, float]


def _profile(sentences: tuple[str, ...]) -> Profile:
    """Of its letter trigrams, with length one."""
    text = " ".join(sentence[:500] for sentence in sentences).lower()
    counts = Counter(text[start : start + 3] for start in range(len(text) - 2))
    length = hypot(*counts.values())
    return {trigram: count / length for trigram, count in counts.items()}


def _cosine(first: Profile, second: Profile) -> float:
    return sum(weight * second.get(trigram, 0) for trigram, weight in first.items())


@dataclass(frozen=True)
class NamedPart:
    name: str
    path: str
    languages: list[str]


@dataclass(frozen=True)
class _Sample:
    name: str
    sides: dict[str, Profile]  # by language

    def is_swapped_against(self, other: "_Sample") -> bool:
        """For each language that they share, its wrong side is the more like the other's."""
        return all(
            _cosine(self._opposite(tag), theirs) - _cosine(self.sides[tag], theirs)
            > _CLEARLY_NEARER
            for tag, theirs in other.sides.items()
            if tag in self.sides
        )

    def _opposite(self, language: str) -> Profile:
        return next(profile for tag, profile in self.sides.items() if tag != language)


def _sample(part: NamedPart) -> _Sample:
    pairs = islice(bitext.read_pairs(Path(part.path)), _PAIRS_TO_INSPECT)
    sides = map(_profile, zip(*pairs, strict=True))
    return _Sample(part.name, dict(zip(part.languages, sides, strict=True)))


def _witnesses(sample: _Sample, samples: list[_Sample]) -> list[_Sample]:
    """A few of its own pair first, so that the work grows only as the study does."""
    shared = [(len(sample.sides.keys() & other.sides.keys()), other) for other in samples]
    related = [entry for entry in shared if entry[0] and entry[1] is not sample]
    return [other for _, other in sorted(related, key=lambda entry: -entry[0])[:12]]


def check_sides(parts: list[NamedPart], output: Path) -> None:
    samples = list(map(_sample, parts))
    for sample in samples:
        witnesses = _witnesses(sample, samples)
        against = [other for other in witnesses if sample.is_swapped_against(other)]
        if 2 * len(against) > len(witnesses):
            raise IsomtError(
                f"The sides of {sample.name} seem swapped, or else those of {against[0].name}: the "
                "two disagree about which side is in which language. List the source language's "
                "file or column first. If both are right, add `trust_sides: true` to the first "
                "part."
            )
    write_json(output, {"checked": [part.name for part in parts]})
