"""Columns such as `lp` and `target_language`, which say of each row what languages it is in."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from isomt.errors import IsomtError
from isomt.specs import Language
from isomt.text.column_names import column_name
from isomt.text.languages import sides_of_pair
from isomt.text.rows import OTHER_LANGUAGES, Row, Sides, Skipped
from isomt.text.varieties import Variety

_OF_A_PAIR = re.compile(r"lp|langs|languages|(lang(uage)?s?.?)?pair|direction", re.IGNORECASE)
_OF_A_LANGUAGE = re.compile(
    r"((?P<source>source|src|input)|(?P<target>target|tgt|trg|ref|reference|output|translation))?"
    r".?(lang|language|locale)(.?(code|id|name))?",
    re.IGNORECASE,
)
_LONGEST_LABEL = 40


def _language_in(label: str, languages: list[Language]) -> Variety | None:
    if len(label) > _LONGEST_LABEL:
        return None
    name = column_name(label, languages)
    return name.language if name.language and not name.others else Variety.stated_by(label)


def _pair_in(label: str) -> list[Variety | None]:
    """`en-de_DE`, `en_de`, `en2de` or `en->de`."""
    spelt = re.sub(r" *(->|[→>2]) *", "-", label[:_LONGEST_LABEL])
    with suppress(IsomtError):
        if "-" in (spelt := spelt if "-" in spelt else spelt.replace("_", "-")):
            return list(map(Variety.of, sides_of_pair(spelt)))
    return [None, None]


def holds_labels(title: str, cells: Sequence[str], languages: list[Language]) -> bool:
    """By its name and its cells, since `source_language` may also head the sentences."""
    labels = set(cells)
    if _OF_A_PAIR.fullmatch(title):
        found = sum(all(_pair_in(label)) for label in labels)
    elif _OF_A_LANGUAGE.fullmatch(title):
        found = sum(bool(_language_in(label, languages)) for label in labels)
    else:
        return False
    return 2 * found > len(labels)


class RowLabels:
    """Chooses rows by their labels. One that is labelled the other way round is turned."""

    def __init__(
        self,
        titles: Sequence[str],
        below: Sequence[Sequence[str]],
        sides: Sequence[int],
        languages: list[Language],
    ) -> None:
        """`sides` are the columns that are read as the source and as the target."""
        names = [column_name(titles[side], languages) for side in sides if side < len(titles)]
        self._languages, self._has_chosen = languages, False
        self._first_refused: Sequence[str] = ()
        self._is_read_backwards = [name.role for name in names] == [1, 0]
        self._may_turn = not any(name.language for name in names)
        self.columns = [
            index
            for index, title in enumerate(map(str.strip, titles))
            if not all(name.language for name in names)  # then the names have said it all
            and index not in sides
            and holds_labels(title, filled_cells(below, index), languages)
        ]
        self._titles = [titles[index].strip() for index in self.columns]
        self._order_of = lru_cache(100_000)(self._order)

    def _fits(self, title: str, label: str, languages: list[Language]) -> bool:
        if _OF_A_PAIR.fullmatch(title):
            stated = zip(_pair_in(label), languages, strict=True)
            return all(variety and variety.serves(language) for variety, language in stated)
        side, variety = _OF_A_LANGUAGE.fullmatch(title), _language_in(label, languages)
        assert side
        meant = languages[:1] if side["source"] else languages[1:] if side["target"] else languages
        return variety is not None and any(map(variety.serves, meant))

    def _order(self, labels: tuple[str, ...]) -> int | None:
        """1 for a row of the pair, and -1 for one of its reverse."""
        stated = list(zip(self._titles, map(str.strip, labels), strict=True))
        as_read = self._languages[::-1] if self._is_read_backwards else self._languages
        for order in (1, -1) if self._may_turn else (1,):
            if all(self._fits(title, label, as_read[::order]) for title, label in stated if label):
                return order
        self._first_refused = self._first_refused or labels
        return None

    def chosen(self, row: Row, labels: tuple[str, ...]) -> Row:
        """`labels` are its cells in `columns`."""
        if (order := self._order_of(labels)) is None:
            return Skipped(row.line, OTHER_LANGUAGES)
        self._has_chosen = True
        if order < 0 and isinstance(row, Sides):
            row.source, row.target = row.target, row.source
        return row

    def require_a_chosen_row(self, name: str) -> None:
        if self._first_refused and not self._has_chosen:
            stated = zip(self._titles, self._first_refused, strict=True)
            says = " and ".join(f"{title} says {label!r:.40}" for title, label in stated)
            pair = " and ".join(f"'{Variety.wanted(language)}'" for language in self._languages)
            raise IsomtError(
                f"{name} has no row for {pair}. In its first, {says}. Check the pair and the file."
            )


def filled_cells(rows: Sequence[Sequence[str]], column: int) -> list[str]:
    return [cell for row in rows if column < len(row) and (cell := row[column].strip())]
