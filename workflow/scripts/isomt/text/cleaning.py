"""From rows to clean pairs, with a count of all that was repaired or dropped.

"The window\\tis open.\\0" + "Окно открыто.\\r"  ->  ("The window is open.", "Окно открыто.")
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import cast
from unicodedata import is_normalized, normalize

from isomt.errors import IsomtError
from isomt.specs import Reading
from isomt.storage.bitext import Pair
from isomt.text.lines import TOO_LONG
from isomt.text.rows import OTHER_LANGUAGES, Row, Sides, Skipped, in_words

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
# Rows that hold none of the pair's text, so that nothing is lost with them.
_HARMLESS = ("header", "empty_row", "alternative", "test_suite", OTHER_LANGUAGES)
_FAULTS = {
    "empty_side": "one side is empty",
    "extra_columns": "it has more columns than the rest",
    "missing_columns": "it has fewer columns than the rest",
    "broken_row": "a line break seems to cut its sentence",
    "invalid_bytes": "it holds invalid bytes",
    "other_fields": "it lacks the fields that the other rows have",
    "unknown_label": "its label names no language that isomt knows",
    "too_long": "it is over 1 MB",
}


@dataclass
class Tally:
    """What reading repaired and dropped, by reason."""

    repaired: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)


def repair(sentence: str, tally: Tally) -> str:
    """White space of any kind becomes a space, other control characters go, and it is in NFC."""
    if _NEEDS_REPAIR.search(sentence):
        for reason, (pattern, replacement) in _REPAIRS.items():
            sentence, count = pattern.subn(replacement, sentence)
            if count:
                tally.repaired[reason] += count
    if not is_normalized("NFC", sentence):
        composed = normalize("NFC", sentence)
        tally.repaired["unicode_form"] += max(1, abs(len(sentence) - len(composed)))
        sentence = composed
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


def _refuse_heavy_loss(kept: int, first_lost: int, name: str, limit: float, tally: Tally) -> None:
    if not kept:
        dropped = in_words(tally.dropped) or "nothing"
        raise IsomtError(f"{name} holds no sentence pair (dropped: {dropped}).")
    losses = {reason: count for reason, count in tally.dropped.items() if reason not in _HARMLESS}
    if (lost := sum(losses.values())) > limit * (lost + kept):
        raise IsomtError(
            f"{name}: {lost:,} of its {lost + kept:,} rows give no pair ({in_words(losses)}), the "
            f"first at line {first_lost}. Check the file and its languages. If so many rows are "
            "meant to go, give this part `max_dropped: 1`, or --max-dropped 1."
        )


def clean_pairs(rows: Iterable[Row], name: str, reading: Reading, tally: Tally) -> Iterator[Pair]:
    kept = first_lost = 0
    left = reading.max_lines or -1
    for row in rows:
        if type(row) is Sides:
            source, target = row.source, row.target
            is_plain = source.isprintable() and target.isprintable()
            is_plain = is_plain and is_normalized("NFC", source) and is_normalized("NFC", target)
            outcome: Pair | str = (source := source.strip()), (target := target.strip())
            if not (is_plain and source and target) or source[0] == "_" or target[0] == "_":
                outcome = _repaired(row, tally)
        else:
            outcome = cast(Skipped, row).reason
        if not isinstance(outcome, str):
            kept += 1
            yield outcome
        else:
            if outcome not in _HARMLESS:
                if reading.strict and outcome != "no_reference":
                    raise IsomtError(
                        f"{name}, line {row.line}: "
                        f"{_FAULTS.get(outcome, outcome.replace('_', ' '))}. "
                        "An evaluation set may lose no sentence; mend the line or remove it."
                    )
                first_lost = first_lost or row.line
            tally.dropped[outcome] += 1
            left += outcome == OTHER_LANGUAGES and left > 0
        if not (left := left - 1):
            break
    _refuse_heavy_loss(kept, first_lost, name, reading.max_dropped, tally)
