"""Columns such as `lp` and `target_language`, which say of each row what languages it is in."""

import re
from collections.abc import Sequence
from functools import lru_cache

from isomt.errors import IsomtError
from isomt.specs import Language, Reading
from isomt.text.column_names import column_name, words_of
from isomt.text.labels import LONGEST_LABEL, language_in, pair_in
from isomt.text.rows import OTHER_LANGUAGES, Row, Sides, Skipped
from isomt.text.varieties import Variety

_OF_A_SIDE = (
    {"source", "src", "input", "from", "sl", "1"},
    {"target", "tgt", "trg", "ref", "reference", "output", "translation", "to", "tl", "2"},
)
_SURE = {"lp", "langpair", "lang", "langs", "language", "languages", "locale"}
_LIKELY = {"pair", "direction", "code", "sl", "tl"}  # if their cells bear it out
_OF_A_PAIR = {"lp", "langpair", "pair", "direction"}
_FILLING = {"id", "name", "meta", "metadata"}
_UNKNOWN = "unknown_label"

_Stated = tuple[Variety | None, Variety | None]  # of the source and of the target


def filled_cells(rows: Sequence[Sequence[str]], column: int) -> list[str]:
    return [cell for row in rows if column < len(row) and (cell := row[column].strip())]


def _words(title: str) -> set[str]:
    return set(words_of(re.sub(r"(?i)^(src|tgt|trg|source|target)(?=lang)", r"\1_", title)))


def _side_of(title: str) -> int | None:
    return next((side for side, words in enumerate(_OF_A_SIDE) if words & _words(title)), None)


def _readings(title: str, label: str, languages: list[Language]) -> list[_Stated]:
    """What the label may mean. A lone language under `lang` may be that of either side."""
    side, language = _side_of(title), language_in(label, languages)
    is_one_tag = language and re.search(r"^[a-z]+[-_][A-Z]\w*$", label)  # as pt-BR is
    if side is None and not is_one_tag and (pair := pair_in(label, languages)):
        return [pair]
    if _words(title) & _OF_A_PAIR and side is None:
        return []
    either: list[_Stated] = [(language, None), (None, language)] if language else []
    return either if side is None else either[side : side + 1]


def holds_labels(title: str, cells: Sequence[str], languages: list[Language]) -> bool:
    """By its name and its cells, since `source_language` may also head the sentences."""
    words, labels = _words(title), set(cells)
    if not words & (_SURE | _LIKELY) or words - _SURE.union(_LIKELY, _FILLING, *_OF_A_SIDE):
        return False
    if any(len(label) > LONGEST_LABEL for label in labels):
        return False
    known = sum(bool(_readings(title, label, languages)) for label in labels)
    repeats = 2 * len(labels) <= len(cells)
    return 2 * known > len(labels) or (repeats and bool(words & _SURE))


class RowLabels:
    """Chooses rows by their labels. One that is labelled the other way round is turned."""

    def __init__(
        self,
        titles: Sequence[str],
        below: Sequence[Sequence[str]],
        sides: Sequence[int],
        reading: Reading,
    ) -> None:
        """`sides` are the columns that are read as the source and as the target."""
        languages = reading.languages
        names = [column_name(titles[side], languages) for side in sides if side < len(titles)]
        self._languages, self._has_chosen = languages, False
        self._first_refused: Sequence[str] = ()
        self._is_read_backwards = [name.role for name in names] == [1, 0]
        self._may_turn = not any(name.language for name in names)
        self._passes_unknown = bool(reading.columns)
        self.columns = [
            index
            for index, title in enumerate(map(str.strip, titles))
            if not all(name.language for name in names)  # then the names have said it all
            and index not in sides
            and holds_labels(title, filled_cells(below, index), languages)
        ]
        self._titles = [titles[index].strip() for index in self.columns]
        self._outcome_of = lru_cache(100_000)(self._outcome)

    def _outcome(self, labels: tuple[str, ...]) -> int | str:
        """1 for a row of the pair, -1 for one of its reverse, or the reason to skip it."""
        labelled = zip(self._titles, map(str.strip, labels), strict=True)
        stated = [_readings(title, label, self._languages) for title, label in labelled if label]
        known = list(filter(None, stated))

        def fit(languages: list[Language]) -> bool:
            return all(
                any(_serves(reading, languages) for reading in of_label) for of_label in known
            )

        as_read = self._languages[::-1] if self._is_read_backwards else self._languages
        sure = [of_label[0] for of_label in known if len(of_label) == 1]
        names_both = all(any(reading[side] for reading in sure) for side in (0, 1))
        if fit(as_read):
            if len(known) == len(stated) or self._passes_unknown:
                return 1
        elif self._may_turn and names_both and fit(as_read[::-1]):
            return -1
        self._first_refused = self._first_refused or labels
        return _UNKNOWN if fit(as_read) else OTHER_LANGUAGES

    def chosen(self, row: Row, labels: tuple[str, ...]) -> Row:
        """`labels` are its cells in `columns`."""
        if isinstance(outcome := self._outcome_of(labels), str):
            return Skipped(row.line, outcome)
        self._has_chosen = True
        if outcome < 0 and isinstance(row, Sides):
            row.source, row.target = row.target, row.source
        return row

    def require_a_chosen_row(self, name: str) -> None:
        if self._first_refused and not self._has_chosen:
            stated = zip(self._titles, self._first_refused, strict=True)
            says = " and ".join(f"{title} says {label!r:.40}" for title, label in stated)
            pair = " and ".join(f"'{Variety.wanted(language)}'" for language in self._languages)
            raise IsomtError(
                f"{name} has no row for {pair}. In its first, {says}. Check the pair and the file. "
                "If you choose the `columns` yourself, a label that names no language is ignored."
            )


def _serves(stated: _Stated, languages: list[Language]) -> bool:
    sides = zip(stated, languages, strict=True)
    return all(variety is None or variety.serves(language) for variety, language in sides)
