"""What a source yields for each of its lines."""

from collections.abc import Mapping
from dataclasses import dataclass

OTHER_LANGUAGES = "other_languages"  # the reason to skip a row that is no part of the pair's text


@dataclass(slots=True)
class Sides:
    line: int
    source: str
    target: str
    document: str = ""  # its id, where the file states one


@dataclass(slots=True)
class Skipped:
    line: int
    reason: str  # counted under this name


Row = Sides | Skipped


def in_words(counts: Mapping[str, int]) -> str:
    """Of rows by the reason for which they went."""
    return ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in counts.items())
