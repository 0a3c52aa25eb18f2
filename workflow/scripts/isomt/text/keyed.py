"""Rows whose cells come with their names: JSON, parquet and XML. The names are a header."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from isomt.errors import IsomtError
from isomt.specs import Language, Reading
from isomt.storage.bitext import batched
from isomt.text.cells import ROWS_TO_INSPECT
from isomt.text.column_names import column_name
from isomt.text.headers import CHOOSE, Header
from isomt.text.limits import MAX_COLUMNS, too_wide
from isomt.text.lines import MARK_INVALID, MAX_LINE_BYTES
from isomt.text.row_labels import RowLabels
from isomt.text.rows import OTHER_LANGUAGES, Row, Sides, Skipped
from isomt.text.varieties import Variety

_ENTRIES_AT_ONCE = 1000
_KEYS_OF_A_DOCUMENT = ("document_id", "doc_id", "docid")


@dataclass(slots=True)
class Entry:
    line: int
    cells: dict[str, Any] = field(default_factory=dict)
    repeated: tuple[str, ...] = ()  # a key for each further translation, which is left out

    def add(self, key: str, cell: Any) -> None:
        if key not in self.cells:
            self.cells[key] = cell
        elif len(self.repeated) < MAX_COLUMNS:  # with more, it is refused anyway
            self.repeated += (key,)


@lru_cache(1000)
def as_key(tag: str) -> str:
    """For what a format states to be a language tag, so that all spellings of one are one key."""
    return str(Variety.stated_by(tag) or tag.lower())


def flattened(line: int, fields: dict[str, Any]) -> Entry:
    """Hugging Face's two layouts: {"translation": {"en": ...}}, and a list of each in there."""
    entry = Entry(line)
    for key, value in fields.items():
        if not isinstance(value, dict):
            entry.cells[key] = value
            continue
        prefix = "" if key.startswith("translation") else f"{key}."
        if all(isinstance(value.get(inner), list) for inner in ("language", "translation")):
            for language, translation in zip(value["language"], value["translation"], strict=False):
                entry.add(f"{prefix}{language}", translation)
        else:
            entry.cells |= {f"{prefix}{inner}": cell for inner, cell in value.items()}
    return entry


def _text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors=MARK_INVALID)
    return "" if cell is None else str(cell)


class _Spellings:
    """Merged files call a language `en` here and `en-US` there. Rows with both show two."""

    def __init__(self, languages: list[Language], name: str) -> None:
        self._languages, self._name, self._usual = languages, name, dict[str, str]()
        self._of_side: dict[int, str] = {}

    def _learn(self, key: str, batch: list[Entry]) -> None:
        self._usual[key] = key
        name = column_name(key, self._languages)
        for side, language in enumerate(self._languages):
            if name.language and not name.others and name.language.serves(language):
                first = self._of_side.setdefault(side, key)
                has = [(key in entry.cells, first in entry.cells) for entry in batch]
                if 2 * sum(map(all, has)) < max(1, min(map(sum, zip(*has, strict=True)))):
                    self._usual[key] = first

    def unify(self, batch: list[Entry]) -> None:
        keys = dict.fromkeys(key for entry in batch for key in entry.cells)
        if len(keys) > MAX_COLUMNS:
            raise too_wide(f"{self._name}, lines {batch[0].line} to {batch[-1].line}")
        for key in (key for key in keys if key not in self._usual):
            self._learn(key, batch)
        for key in (key for key in keys if self._usual[key] != key):
            for entry in (entry for entry in batch if key in entry.cells):
                entry.repeated = tuple(self._usual[repeat] for repeat in entry.repeated)
                entry.add(self._usual[key], entry.cells.pop(key))


def _is_in_other_languages(entry: Entry, languages: list[Language]) -> bool:
    """It has text in two languages, and not even an empty place for both of the pair's."""
    named = {key: column_name(key, languages).language for key in entry.cells}
    varieties = {variety for variety in named.values() if variety}
    with_text = {named[key] for key, cell in entry.cells.items() if named[key] and cell}
    has_both = all(any(variety.serves(language) for variety in varieties) for language in languages)
    return len(with_text) > 1 and not has_both


class _Fields:
    """Which keys hold the two sides, the labels and the document, as some entries show."""

    def __init__(self, entries: list[Entry], reading: Reading, name: str) -> None:
        keys = list(dict.fromkeys(key for entry in entries for key in entry.cells))
        inspected = entries[:ROWS_TO_INSPECT]
        below = [[_text(entry.cells.get(key)) for key in keys] for entry in inspected]
        sides: list[int] | None = [column - 1 for column in reading.columns or []]
        sides = sides or Header(keys, below, reading.languages).sides(name)
        if not sides or max(sides) >= len(keys):
            numbered = ", ".join(f"{number} {key}" for number, key in enumerate(keys, 1))
            tags = " and ".join(language.tag for language in reading.languages)
            raise IsomtError(f"{name} has no fields for both {tags}, only: {numbered}. {CHOOSE}")
        self.sides, self._languages = [keys[column] for column in sides], reading.languages
        self.labels = RowLabels(keys, below, sides, reading)
        self._of_labels = [keys[column] for column in self.labels.columns]
        self._of_document = next((key for key in keys if key in _KEYS_OF_A_DOCUMENT), "")

    def row(self, entry: Entry) -> Row:
        row = self._as_it_stands(entry)
        if not self._of_labels:
            return row
        return self.labels.chosen(
            row, tuple(_text(entry.cells.get(key)) for key in self._of_labels)
        )

    def _as_it_stands(self, entry: Entry) -> Row:
        source, target = map(entry.cells.get, self.sides)
        if not (isinstance(source, str) and isinstance(target, str)):
            if isinstance(source, list | dict) or isinstance(target, list | dict):
                return Skipped(entry.line, "not_text")
            if source is None and target is None and any(entry.cells.values()):
                return _without_the_fields(entry, self._languages)
            if _is_in_other_languages(entry, self._languages):
                return Skipped(entry.line, OTHER_LANGUAGES)
            source, target = _text(source), _text(target)
        may_be_long = len(source) + len(target) > MAX_LINE_BYTES // 4
        if may_be_long and len((source + target).encode(errors="replace")) > MAX_LINE_BYTES:
            return Skipped(entry.line, "too_long")
        document = _text(entry.cells.get(self._of_document)) if self._of_document else ""
        return Sides(entry.line, source, target, document)


def _without_the_fields(entry: Entry, languages: list[Language]) -> Skipped:
    is_foreign = _is_in_other_languages(entry, languages)
    return Skipped(entry.line, OTHER_LANGUAGES if is_foreign else "other_fields")


def _within_limit(entries: Iterable[Entry | Skipped], name: str) -> Iterator[Entry | Skipped]:
    for entry in entries:
        if isinstance(entry, Entry) and len(entry.cells) + len(entry.repeated) > MAX_COLUMNS:
            raise too_wide(f"{name}, line {entry.line}")
        yield entry


def keyed_rows(entries: Iterable[Entry | Skipped], reading: Reading, name: str) -> Iterator[Row]:
    """In a file of many languages, the pair may first appear a long way down."""
    fields: _Fields | None = None
    fault: IsomtError | None = None
    spellings = _Spellings(reading.languages, name)
    for batch in batched(_within_limit(entries, name), _ENTRIES_AT_ONCE):
        spellings.unify(whole := [entry for entry in batch if isinstance(entry, Entry)])
        if whole and not fields:
            try:
                fields = _Fields(whole, reading, name)
            except IsomtError as error:
                if "twice" in str(error) or not any(
                    _is_in_other_languages(entry, reading.languages) for entry in whole
                ):
                    raise
                fault = fault or error
        for entry in batch:
            if isinstance(entry, Skipped):
                yield entry
            elif not fields:
                yield _without_the_fields(entry, reading.languages)
            else:
                yield fields.row(entry)
                for key in entry.repeated:
                    if key in fields.sides:
                        yield Skipped(entry.line, "alternative")
    if fields:
        fields.labels.require_a_chosen_row(name)
    elif fault:
        raise fault
