"""What a source yields for each of its lines, and the rows of two aligned files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from isomt.errors import IsomtError
from isomt.specs import Language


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


def names_language(cell: str, language: Language) -> bool:
    """True for `ru`, `RU`, `ru-RU`, `rus_Cyrl`, `Russian` and `Russian (ru)`."""
    word = re.sub(r"\s*\(.*\)$", "", cell.strip().strip('"').lower())
    without_subtags = re.sub(r"([-_]([a-z]{4}|[a-z]{2}))+$", "", word)
    codes = [name for name in language.names if len(name) <= 3]
    return word in language.names or without_subtags in codes


def aligned_rows(
    sides: list[Iterator[str]], names: list[str], languages: list[Language]
) -> Iterator[Row]:
    """One file may end in more blank lines than the other, and in nothing else."""
    first_surplus = line = 0
    surplus_is_blank = True
    for line, (source, target) in enumerate(zip_longest(*sides), 1):
        if source is None or target is None:
            first_surplus = first_surplus or line
            surplus_is_blank = surplus_is_blank and not (source or target or "").strip()
        elif line == 1 and all(map(names_language, (source, target), languages)):
            yield Skipped(line, "header")
        else:
            yield Sides(line, source, target)
    if not surplus_is_blank:
        counts = [first_surplus - 1 if side is None else line for side in (source, target)]
        raise IsomtError(
            f"{names[0]} has {counts[0]} lines but {names[1]} has {counts[1]}. "
            "Aligned files need the same number; one is cut short or out of step."
        )
    if first_surplus:
        yield from (Skipped(blank, "empty_row") for blank in range(first_surplus, line + 1))
