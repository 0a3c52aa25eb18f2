"""From rows to clean pairs, with a count of all that was repaired or dropped.

"The window\\tis open.\\0" + "Окно открыто.\\r"  ->  ("The window is open.", "Окно открыто.")
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import cast

from isomt.errors import IsomtError
from isomt.specs import Reading
from isomt.storage.bitext import Pair
from isomt.text.lines import TOO_LONG
from isomt.text.rows import Row, Sides, Skipped

_SPACE_LIKE = "\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\u2028\u2029"
_CONTROL = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff"
MARKUP = "\udc82"  # where a format has left out a formatting code
_NEEDS_REPAIR = re.compile(f"[{_CONTROL}{MARKUP}]")
_REPAIRS = {
    "tab_or_line_break": (re.compile(f"[{_SPACE_LIKE}]"), " "),
    "formatting_code": (re.compile(MARKUP), ""),
    "control_character": (_NEEDS_REPAIR, ""),
}
_SURROGATE = re.compile(r"[\ud800-\udc81\udc83-\udfff]")  # our marks, or half of a JSON escape
_MISSING = ("__NULL__", "_ _ NULL _ _")  # TED's marks
_HARMLESS = ("header", "empty_row", "alternative")
_FAULTS = {
    "empty_side": "one side is empty",
    "extra_columns": "it has more columns than the rest",
    "missing_columns": "it has fewer columns than the rest",
    "broken_row": "a line break seems to cut its sentence",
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
    if _NEEDS_REPAIR.search(sentence):
        for reason, (pattern, replacement) in _REPAIRS.items():
            sentence, count = pattern.subn(replacement, sentence)
            if count:
                tally.repaired[reason] += count
    return sentence.strip()


def marked_fault(text: str) -> str | None:
    if TOO_LONG in text:
        return "too_long"
    return "invalid_bytes" if _SURROGATE.search(text) else None


def _repaired(row: Sides, tally: Tally) -> Pair | str:
    """Or why it is dropped."""
    fault = marked_fault(row.source + row.target)
    source, target = repair(row.source, tally), repair(row.target, tally)
    if fault or not (source or target):
        return fault or "empty_row"
    return "empty_side" if {source, target} & {"", *_MISSING} else (source, target)


def clean_pairs(rows: Iterable[Row], name: str, reading: Reading, tally: Tally) -> Iterator[Pair]:
    is_empty = True
    for row in islice(rows, reading.max_lines):
        if type(row) is Sides:
            source, target = row.source, row.target
            is_plain = source.isprintable() and target.isprintable()
            outcome: Pair | str = (source := source.strip()), (target := target.strip())
            if not (is_plain and source and target) or source[0] == "_" or target[0] == "_":
                outcome = _repaired(row, tally)
        else:
            outcome = cast(Skipped, row).reason
        if not isinstance(outcome, str):
            is_empty = False
            yield outcome
            continue
        reason = outcome
        if reading.strict and reason not in _HARMLESS:
            raise IsomtError(
                f"{name}, line {row.line}: {_FAULTS.get(reason, reason.replace('_', ' '))}. "
                "An evaluation set may lose no sentence; mend the line or remove it."
            )
        tally.dropped[reason] += 1
    if is_empty:
        dropped = ", ".join(f"{count} {reason}" for reason, count in tally.dropped.items())
        raise IsomtError(f"{name} holds no sentence pair (dropped: {dropped or 'nothing'}).")
