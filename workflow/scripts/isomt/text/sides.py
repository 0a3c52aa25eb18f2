"""Each side of a part must look like text, in the script of its language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from isomt.errors import IsomtError
from isomt.specs import SHARED_SCRIPTS, Language
from isomt.storage.bitext import Pair, batched
from isomt.text.preprocessing import warn_if_preprocessed

PAIRS_TO_INSPECT = 1000
_LEAST_TEXT = 0.1  # of a side's cells
_LETTER = re.compile(r"[^\W\d_]")
_IDENTIFIER = re.compile(r"\S*(\d|://|\.\w+/)\S*")
_CODE = re.compile(r"[\w-]{2,}", re.ASCII)
_IDS = "ids or addresses"


def is_number(cell: str) -> bool:
    return not _LETTER.search(cell)


def _is_identifier(cell: str) -> bool:
    return len(cell) < 500 and bool(_IDENTIFIER.fullmatch(cell))


def why_no_text(cells: Sequence[str]) -> str | None:
    """What these cells hold instead."""
    words = [cell for cell in cells if not is_number(cell)]
    if len(words) < _LEAST_TEXT * len(cells):
        return "numbers"
    sentences = sum(not (cell.isascii() and _is_identifier(cell)) for cell in words)
    if sentences < _LEAST_TEXT * len(cells):
        return _IDS
    if len(cells) > 1 and all(cell.lower() in ("true", "false", "yes", "no") for cell in cells):
        return "flags"
    is_constant = len(cells) > 1 and len(set(cells)) == 1
    return "one code throughout" if is_constant and _CODE.fullmatch(cells[0]) else None


def _fault(cells: Sequence[str], translations: Sequence[str]) -> str | None:
    """Ids may translate to ids, and one word to one word, however often."""
    fault = why_no_text(cells)
    if fault == _IDS:
        return None if all(map(_is_identifier, translations)) else fault
    return fault if fault == "numbers" or len(set(translations)) > 1 else None


def of_text(pairs: Iterable[Pair], name: str) -> Iterator[Pair]:
    """The same pairs. A sorted corpus may open with numbers, so only its end can condemn it."""
    return chain.from_iterable(_checked_runs(pairs, name))


def _checked_runs(pairs: Iterable[Pair], name: str) -> Iterator[Iterable[Pair]]:
    pairs, faults, first = iter(pairs), {}, None
    for batch in batched(pairs, PAIRS_TO_INSPECT):
        sources, targets = zip(*batch, strict=True)
        found = {"source": _fault(sources, targets), "target": _fault(targets, sources)}
        if first is None:
            first, faults = batch[0], found
            warn_if_preprocessed(sources, targets, name)
        is_telling = len(batch) > 1 or batch[0] is first  # one row is never "throughout"
        faults = {
            side: fault
            for side, fault in faults.items()
            if fault and (found[side] or not is_telling)
        }
        if faults and len(batch) < PAIRS_TO_INSPECT:
            break
        yield batch
        if not faults:
            yield pairs
    if faults and first:
        side, fault = next(iter(faults.items()))
        raise IsomtError(
            f"{name}: the {side} side is no text, but {fault}. The first row is {first[0]!r:.80} "
            f"and {first[1]!r:.80}. Check the files, or choose other `columns`."
        )


def _share_in_other_script(pairs: list[Pair], languages: list[Language]) -> float:
    import regex

    shared = "".join(rf"\p{{sc={script}}}" for script in SHARED_SCRIPTS)
    letter = regex.compile(rf"(?V1)[\p{{Alphabetic}}--[{shared}]]")
    classes = (
        "".join(rf"\p{{sc={script}}}" for script in language.scripts) for language in languages
    )
    native = [regex.compile(f"[{letters}]") for letters in classes]

    def is_foreign(sentence: str, native_letter: regex.Pattern) -> bool:
        letters = "".join(letter.findall(sentence))
        return 2 * len(native_letter.findall(letters)) < len(letters)

    return sum(any(map(is_foreign, pair, native)) for pair in pairs) / len(pairs)


def refuse_swapped_sides(pairs: list[Pair], languages: list[Language], name: str) -> None:
    """For text that step 3 never sees."""
    if (
        pairs
        and all(language.scripts for language in languages)
        and _share_in_other_script(pairs, languages) > 0.9
        and _share_in_other_script(pairs, languages[::-1]) < 0.5
    ):
        raise IsomtError(
            f"{name}: by their scripts, the sides are swapped. "
            "List the source language's file or column first."
        )
