"""Rows whose cells come with their names: JSON lines, parquet and TMX. The names are a header."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from isomt.errors import IsomtError
from isomt.specs import Language, Reading
from isomt.storage.bitext import batched
from isomt.text.cells import ROWS_TO_INSPECT
from isomt.text.column_names import column_name
from isomt.text.headers import CHOOSE, Header
from isomt.text.limits import MAX_COLUMNS, too_wide
from isomt.text.lines import MARK_INVALID, MAX_LINE_BYTES
from isomt.text.rows import Row, Sides, Skipped

_ENTRIES_AT_ONCE = 1000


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


def flattened(line: int, fields: dict[str, Any]) -> Entry:
    """Hugging Face's two layouts: {"translation": {"en": ...}}, and a list of each in there."""
    entry = Entry(line)
    for key, value in fields.items():
        if not isinstance(value, dict):
            entry.cells[key] = value
            continue
        prefix = "" if key.startswith("translation") else f"{key}."
        if isinstance(value.get("language"), list) and "translation" in value:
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
    """Merged files call one language `en` here and `en-US` there. In one row, those are two."""

    def __init__(self, languages: list[Language], name: str) -> None:
        self._languages, self._name, self._usual = languages, name, dict[str, str]()
        self._of_side: dict[int, str] = {}

    def _learn(self, key: str, batch: list[Entry]) -> None:
        self._usual[key] = key
        name = column_name(key, self._languages)
        for side, language in enumerate(self._languages):
            if name.language and not name.others and name.language.serves(language):
                first = self._of_side.setdefault(side, key)
                if not any(key in entry.cells and first in entry.cells for entry in batch):
                    self._usual[key] = first

    def unify(self, batch: list[Entry]) -> None:
        keys = dict.fromkeys(key for entry in batch for key in entry.cells)
        if len(keys) > MAX_COLUMNS:
            raise too_wide(f"{self._name}, lines {batch[0].line} to {batch[-1].line}")
        for key in (key for key in keys if key not in self._usual):
            self._learn(key, batch)
        for key in (key for key in keys if self._usual[key] != key):
            for entry in (entry for entry in batch if key in entry.cells):
                entry.cells.setdefault(self._usual[key], entry.cells.pop(key))
                entry.repeated = tuple(self._usual[repeat] for repeat in entry.repeated)


def _keys_of_sides(entries: list[Entry], reading: Reading, name: str) -> list[str]:
    keys = list(dict.fromkeys(key for entry in entries for key in entry.cells))
    if reading.columns and max(reading.columns) <= len(keys):
        return [keys[column - 1] for column in reading.columns]
    below = [[_text(entry.cells.get(key)) for key in keys] for entry in entries[:ROWS_TO_INSPECT]]
    if not reading.columns and (sides := Header(keys, below, reading.languages).sides(name)):
        return [keys[column] for column in sides]
    numbered = ", ".join(f"{number} {key}" for number, key in enumerate(keys, 1))
    tags = " and ".join(language.tag for language in reading.languages)
    raise IsomtError(f"{name} has no fields for both {tags}, only: {numbered}. {CHOOSE}")


def _row(entry: Entry, source_key: str, target_key: str) -> Row:
    source, target = entry.cells.get(source_key), entry.cells.get(target_key)
    if not (isinstance(source, str) and isinstance(target, str)):
        if isinstance(source, list | dict) or isinstance(target, list | dict):
            return Skipped(entry.line, "not_text")
        if not (source or target) and any(entry.cells.values()):
            return Skipped(entry.line, "other_languages")
        source, target = _text(source), _text(target)
    may_be_long = len(source) + len(target) > MAX_LINE_BYTES // 4
    if may_be_long and len((source + target).encode(errors="replace")) > MAX_LINE_BYTES:
        return Skipped(entry.line, "too_long")
    return Sides(entry.line, source, target)


def _within_limit(entries: Iterable[Entry | Skipped], name: str) -> Iterator[Entry | Skipped]:
    for entry in entries:
        if isinstance(entry, Entry) and len(entry.cells) + len(entry.repeated) > MAX_COLUMNS:
            raise too_wide(f"{name}, line {entry.line}")
        yield entry


def keyed_rows(entries: Iterable[Entry | Skipped], reading: Reading, name: str) -> Iterator[Row]:
    """In a file of many languages, the pair may first appear a long way down."""
    keys: list[str] = []
    fault: IsomtError | None = None
    spellings = _Spellings(reading.languages, name)
    for batch in batched(_within_limit(entries, name), _ENTRIES_AT_ONCE):
        spellings.unify(whole := [entry for entry in batch if isinstance(entry, Entry)])
        if whole and not keys:
            try:
                keys = _keys_of_sides(whole, reading, name)
            except IsomtError as error:
                if "twice" in str(error) or reading.strict or reading.max_lines:
                    raise
                fault = fault or error
        for entry in batch:
            if isinstance(entry, Skipped):
                yield entry
                continue
            yield _row(entry, *keys) if keys else Skipped(entry.line, "other_languages")
            for key in entry.repeated:
                if key in keys:
                    yield Skipped(entry.line, "alternative")
    if fault and not keys:
        raise fault
