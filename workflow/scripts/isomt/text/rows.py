"""What a source yields for each of its lines."""

from dataclasses import dataclass


@dataclass(slots=True)
class Sides:
    line: int
    source: str
    target: str


@dataclass(slots=True)
class Skipped:
    line: int
    reason: str  # counted under this name


Row = Sides | Skipped
