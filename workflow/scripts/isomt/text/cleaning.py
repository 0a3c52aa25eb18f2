"""From rows to clean pairs, with a count of all that was repaired or dropped.

"The window\\tis open.\\0" + "Окно открыто.\\r"  ->  ("The window is open.", "Окно открыто.")
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from isomt.errors import IsomtError
from isomt.specs import Reading
from isomt.storage.bitext import Pair
from isomt.text.lines import INVALID, TOO_LONG
from isomt.text.rows import Row, Sides

_SPACE_LIKE = "\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\u2028\u2029"
_CONTROL = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff"
_NEEDS_REPAIR = re.compile(f"[{_CONTROL}]")
_NEEDS_CARE = re.compile(f"[{_CONTROL}{INVALID}{TOO_LONG}]")
_HARMLESS = ("header", "empty_row")
_FAULTS = {
    "empty_side": "one side is empty",
    "extra_columns": "it has more columns than the rest",
    "invalid_bytes": "it holds invalid bytes",
    "too_long": "it is over 1 MB",
}


@dataclass
class Tally:
    """What reading repaired and dropped, by reason."""

    repaired: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)


def repair(sentence: str, tally: Tally) -> str:
    """White space of any kind becomes a space, and other control characters go."""

    def replacement(match: re.Match[str]) -> str:
        is_space = match[0] in _SPACE_LIKE
        tally.repaired["tab_or_line_break" if is_space else "control_character"] += 1
        return " " if is_space else ""

    return _NEEDS_REPAIR.sub(replacement, sentence).strip()


def marked_fault(text: str) -> str | None:
    if TOO_LONG in text:
        return "too_long"
    return "invalid_bytes" if INVALID in text else None


def clean_pairs(rows: Iterable[Row], name: str, reading: Reading, tally: Tally) -> Iterator[Pair]:
    kept = 0
    for row in islice(rows, reading.max_lines):
        if isinstance(row, Sides):
            source, target, fault = row.source.strip(), row.target.strip(), None
            if _NEEDS_CARE.search(row.source) or _NEEDS_CARE.search(row.target):
                fault = marked_fault(source + target)
                source, target = repair(row.source, tally), repair(row.target, tally)
            if source and target and not fault:
                kept += 1
                yield source, target
                continue
            reason = fault or ("empty_side" if source or target else "empty_row")
        else:
            reason = row.reason
        if reading.strict and reason not in _HARMLESS:
            raise IsomtError(
                f"{name}, line {row.line}: {_FAULTS.get(reason, reason.replace('_', ' '))}. "
                "An evaluation set may lose no sentence; mend the line or remove it."
            )
        tally.dropped[reason] += 1
    if not kept:
        dropped = ", ".join(f"{count} {reason}" for reason, count in tally.dropped.items())
        raise IsomtError(f"{name} holds no sentence pair (dropped: {dropped or 'nothing'}).")
