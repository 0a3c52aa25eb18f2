"""What a column's name says: `Russian sentence`, `text_pt-BR`, `trg_text`."""

import re
from dataclasses import dataclass
from functools import cache
from unicodedata import normalize

from isomt.specs import Language
from isomt.text.cldr import usual_code
from isomt.text.varieties import Variety, names_of_languages, qualified

_MOST_WORDS = 6
_ROLES = (
    {"source", "src", "original", "input"},
    {"target", "tgt", "trg", "translation", "translated", "reference", "ref", "output"},
)
_OF_TEXT = {
    *("text", "txt", "sentence", "sentences", "sent", "segment", "seg", "string", "content"),
    *("word", "words", "phrase", "phrases"),
}
_LABELS = {"in", "language", "lang", "column", "col", "side", "raw"}.union(_OF_TEXT, *_ROLES)


@dataclass(frozen=True)
class ColumnName:
    language: Variety | None = None
    role: int | None = None  # 0 for the source, 1 for the target
    others: tuple[str, ...] = ()  # its words besides the language

    @property
    def is_label(self) -> bool:
        """Made of words such as `text` and `source`, and of no others."""
        return bool(self.others) and _LABELS.issuperset(self.others)

    @property
    def is_exact(self) -> bool:
        """Not like `is_bad_source`, which merely contains Icelandic's code."""
        return _LABELS.issuperset(self.others)

    @property
    def says_text(self) -> bool:
        return not _OF_TEXT.isdisjoint(self.others)


def _languages_named(words: list[str], codes: tuple[str, ...]) -> dict[Variety, range]:
    known, found, start = names_of_languages(codes), {}, 0
    while start < len(words):
        spans = (range(start, end) for end in range(len(words), start, -1))
        phrases = {" ".join(words[span.start : span.stop]): span for span in spans}
        if name := next(filter(known.__contains__, phrases), None):
            found[known[name]] = phrases[name]
        start = phrases[name].stop if name else start + 1
    return found


def _language_coded(words: list[str], codes: tuple[str, ...]) -> dict[Variety, range]:
    """The first code, with the script and region that follow it."""
    for start in (start for start, word in enumerate(words) if word not in _LABELS):
        for end in range(min(start + 3, len(words)), start, -1):
            variety = Variety.of("-".join(words[start:end]))
            if variety and (len(variety.code) == 2 or variety.script or variety.code in codes):
                return {variety: range(start, end)}
    return {}


def words_of(cell: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-z])(?=\d)", " ", cell).lower()
    return [word for word in re.split(r"[\s_.,:;/()\[\]\"-]+", spaced) if word]


@cache
def _parse(cell: str, codes: tuple[str, ...]) -> ColumnName:
    words = words_of(cell)
    if len(words) > _MOST_WORDS or cell.endswith((".", "?", "!")):
        return ColumnName()
    named = _languages_named(words, codes)
    found = named or _language_coded(words, codes)
    if len(found) > 1:
        return ColumnName()
    language, span = next(iter(found.items()), (None, range(0)))
    others = [word for place, word in enumerate(words) if place not in span and not word.isdigit()]
    if language and named:
        language, others = qualified(language, others)
    elif language and " " in cell and not _LABELS.issuperset(others):
        # Between other words, `de` and `es` are words too, unless written as (de) or DE.
        code = words[span.start]
        is_marked = re.search(rf"\({code}\b|\b{code.upper()}\b", cell)
        language, others = (language, others) if is_marked else (None, words)
    if "/" in cell and not _LABELS.issuperset(others):  # a path or an address
        return ColumnName()
    roles = [role for role, names in enumerate(_ROLES) if names.intersection(others)]
    return ColumnName(language, roles[0] if len(roles) == 1 else None, tuple(others))


def column_name(cell: str, languages: list[Language]) -> ColumnName:
    """Languages are known by their codes, and their names in English and in the pair's own."""
    return _parse(
        normalize("NFC", cell.strip()), tuple(usual_code(language.code) for language in languages)
    )
