"""Whether a row is a header, and which two columns it gives to the source and the target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from isomt.errors import IsomtError
from isomt.specs import Language
from isomt.text.cldr import short_code
from isomt.text.column_names import ColumnName, column_name, words_of
from isomt.text.row_labels import filled_cells, holds_labels
from isomt.text.sides import is_number, why_no_text
from isomt.text.varieties import Variety

CHOOSE = "Check the pair and the file, or choose with `columns`."
_NAMES_OF_NUMBERS = ("id", "no")
_ALSO_WORDS = ("id", "nb", "mt", "is")  # an id, a number, a machine's translation, a flag


@dataclass(frozen=True)
class _Column:
    index: int
    title: str
    name: ColumnName
    holds_text: bool
    cells: list[str]

    @property
    def is_of_text(self) -> bool:
        return self.holds_text and bool(self.title)

    def beside_both_roles(self, languages: list[Language]) -> "_Column":
        """There, only a plain name of one of the pair's languages still counts as one."""
        language = self.name.language
        is_sure = (
            language
            and any(map(language.is_of, languages))
            and self.name.is_exact
            and (language.is_word or language.code not in _ALSO_WORDS)
        )
        return self if is_sure else replace(self, name=replace(self.name, language=None))

    @property
    def holds_numbers(self) -> bool:
        return bool(self.cells) and all(map(is_number, self.cells))

    @property
    def holds_categories(self) -> bool:
        """Such as the `source` of a row: wiki, news, wiki."""
        return len(set(self.cells)) < len(self.cells) and all(map(str.isidentifier, self.cells))


def _is_short_word(title: str) -> bool:
    """`No` and `My` are codes too, of Norwegian and Burmese."""
    return len(title) <= 3 and title.istitle()


class Header:
    """A table's first row, seen with some of the rows below it."""

    def __init__(
        self, cells: Sequence[str], below: Sequence[Sequence[str]], languages: list[Language]
    ) -> None:
        self._languages, self._columns, self._has_row_labels = languages, [], False
        for index, title in enumerate(map(str.strip, cells)):
            filled = filled_cells(below, index)
            is_of_labels = bool(filled) and holds_labels(title, filled, languages)
            self._has_row_labels |= is_of_labels and title not in filled
            holds_text = not (is_of_labels or why_no_text(filled))
            name = column_name(title, languages)
            if not holds_text and (title.lower() in _NAMES_OF_NUMBERS or title in filled):
                name = ColumnName()
            elif not holds_text and (is_of_labels or not name.is_exact or name.role is not None):
                name = replace(name, language=None)
            self._columns.append(_Column(index, title, name, holds_text, filled))
        if self._states_both_roles:
            self._columns = [column.beside_both_roles(languages) for column in self._columns]
        self._of_text = [column for column in self._columns if column.is_of_text]

    @property
    def _states_both_roles(self) -> bool:
        """As `source` and `target` do."""
        stating = (
            column
            for column in self._columns
            if column.name.is_label and column.holds_text and not column.name.language
        )
        return {0, 1} <= {column.name.role for column in stating if not column.holds_categories}

    @property
    def _lacks_a_side(self) -> bool:
        return self._has_row_labels and len(self._of_text) < 2

    def __str__(self) -> str:
        return ", ".join(column.title for column in self._columns)

    @property
    def is_one(self) -> bool:
        """A pair of sentences may speak of a language, but then both speak of the same one."""
        named = {column.name.language for column in self._columns} - {None}
        labels = [column for column in self._of_text if column.name.is_label]
        roles = {column.name.role for column in self._columns} - {None}
        is_known = [column.name.is_label or column.name.language for column in self._of_text]
        titles = {column.title.lower() for column in self._of_text}
        return (
            self._names_two_languages(named)
            or self._has_row_labels
            or len(roles) == 2
            or bool(labels and all(is_known) and len(titles) > 1)
            or (self._names_the_pair(named) and len(titles) > 1 and set(map(len, titles)) == {2})
            or any(column.holds_numbers and column.title.isalpha() for column in self._columns)
        )

    def _names_the_pair(self, named: set[Any]) -> bool:
        """One of its languages. Beside it may stand a country's code, as in `EN, CZ`."""
        return any(column.is_of(language) for column in named for language in self._languages)

    def _names_two_languages(self, named: set[Any]) -> bool:
        of_pair = self._names_the_pair(named)
        plain = {
            column.name.language
            for column in self._of_text
            if column.name.is_label or not (column.name.others or _is_short_word(column.title))
        }
        return len(named if of_pair else plain - {None}) > 1

    def sides(self, where: str) -> list[int] | None:
        """The source's column and the target's, or None where its names do not tell."""
        found = [self._of_language(language, where) for language in self._languages]
        if None in found:
            if any(column.name.language and column not in found for column in self._of_text):
                raise self._lacking(found, where)
            by_language, found = found, self._completed(list(found), where)
            if None in found and (any(by_language) or self._lacks_a_side):
                raise self._lacking(by_language, where)
        if None in found:
            return None
        if found[0] is found[1]:
            raise IsomtError(f"{where}: the header ({self}) has one column for both. {CHOOSE}")
        return [column.index for column in found if column]

    def _best(
        self, columns: list[_Column], rank: Callable[[_Column], Any], what: str, where: str
    ) -> _Column | None:
        ranked = sorted(columns, key=rank, reverse=True)
        if len(ranked) > 1 and rank(ranked[0]) == rank(ranked[1]):
            raise IsomtError(
                f"{where}: the header names {what} twice, as '{ranked[0].title}' and "
                f"'{ranked[1].title}'. Choose with `columns`."
            )
        return ranked[0] if ranked else None

    def _of_language(self, language: Language, where: str) -> _Column | None:
        wanted = Variety.wanted(language)

        def rank(column: _Column) -> tuple[bool, ...]:
            name = column.name
            is_as_spelt = language.code in map(short_code, words_of(column.title))  # no, beside nb
            is_exact = name.language == wanted
            return column.holds_text, is_exact, not name.others, name.says_text, is_as_spelt

        fitting = [
            column
            for column in self._columns
            if column.name.language and column.name.language.serves(language)
        ]
        return self._best(fitting, rank, str(wanted), where)

    def _lacking(self, found: list[_Column | None], where: str) -> IsomtError:
        missing = " or ".join(
            f"'{Variety.wanted(language)}'"
            for language, column in zip(self._languages, found, strict=True)
            if column is None
        )
        return IsomtError(f"{where}: the header ({self}) has no column for {missing}. {CHOOSE}")

    def _completed(self, found: list[_Column | None], where: str) -> list[_Column | None]:
        """By `source` and `target`, and last by being the one labelled column left."""
        rest = [column for column in self._columns if column not in found]
        of_sentences = [
            column for column in rest if column.is_of_text and not column.holds_categories
        ]
        if len(of_sentences) >= found.count(None):
            rest = of_sentences

        def rank(column: _Column) -> tuple[bool, ...]:
            return column.holds_text, column.name.says_text, column.name.is_label

        for role, word in enumerate(("the source", "the target")):
            with_role = [column for column in rest if column.name.role == role]
            found[role] = found[role] or self._best(with_role, rank, word, where)
        left = [column for column in rest if column.is_of_text and column not in found]
        if any(found) and len(left) == 1 and left[0].name.is_label:
            return [column or left[0] for column in found]
        return found
