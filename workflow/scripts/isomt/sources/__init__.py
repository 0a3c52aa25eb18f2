"""The formats and origins of text. Each file of this folder declares its own."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from isomt.downloads.addresses import shown
from isomt.installation.declarations import subclasses_in
from isomt.sections import File
from isomt.specs import Language, Reading
from isomt.text.lines import TextFile
from isomt.text.rows import Row, Sides
from isomt.text.varieties import Variety


@dataclass(frozen=True)
class DocumentIds:
    """Where a part's document ids are, one a line."""

    member: str | None  # inside an archive
    pattern: str | None = None  # for those that a source carries: its first group is the id
    reading: Reading | None = None  # for those that the part's format finds


@dataclass(frozen=True)
class SourceKind:
    """A config key such as `tsv`, with its value. As it stands here, the value is one file."""

    value: Any
    archive: File | None

    name: ClassVar[str]
    description: ClassVar[str]
    value_type: ClassVar[Any] = File
    options: ClassVar[tuple[str, ...]] = ("archive", "encoding")  # of these and `columns`
    usual_pairs: ClassVar[int | None] = None  # for the forecast, where no file's size can tell
    is_monolingual: ClassVar[bool] = False

    @property
    def layout(self) -> str:
        """The `Format` that reads it."""
        return self.name

    @property
    def texts(self) -> list[File]:
        """The files that its value names."""
        return [self.value] if isinstance(self.value, File) else []

    @property
    def inputs(self) -> list[File]:
        """The files that must be on disk before reading."""
        return [self.archive] if self.archive else self.texts

    def reading(self, general: Reading) -> Reading:
        """With what only this kind knows, such as the members of its archive."""
        return replace(general, members=[file.at for file in self.texts] if self.archive else None)

    def document_ids(self, reading: Reading) -> DocumentIds | None:
        """Those that it carries in its archive."""
        return None

    @property
    def label(self) -> str:
        """In the audit."""
        return " + ".join(shown(file.at) for file in self.texts)

    @property
    def short_name(self) -> str:
        """In the name of the part's own file."""
        return self.texts[0].safe_name

    def language_fault(self, languages: list[Language]) -> str | None:
        """Why it cannot serve this pair."""
        return None


class Format(SourceKind, ABC):
    """A kind that reads its files itself. An origin, such as TED, only says where they are."""

    suffixes: ClassVar[tuple[str, ...]] = ()  # of its files, besides its name

    @staticmethod
    @abstractmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]: ...

    @classmethod
    def documents(cls, texts: list[TextFile], reading: Reading) -> list[str]:
        """Each row's, where `document_ids` refers to the format."""
        return []


class FormatWithDocuments(Format, ABC):
    """Its rows may state their documents."""

    @classmethod
    def documents(cls, texts: list[TextFile], reading: Reading) -> list[str]:
        rows = (row for row in cls.rows(texts, reading) if isinstance(row, Sides))
        return [row.document for row in rows if (row.source + row.target).strip()]

    def document_ids(self, reading: Reading) -> DocumentIds:
        return DocumentIds(None, reading=reading)


def other_variety(name: str, tags: list[str], languages: list[Language]) -> str | None:
    """For a source whose two sides, in the pair's order, go by these tags."""
    for tag, language in zip(tags, languages, strict=True):
        if (variety := Variety.of(tag)) and not variety.serves(language):
            return (
                f"{name} has '{tag}', which cannot stand in for '{Variety.wanted(language)}'. "
                "Choose another source, or name the pair as this one does"
            )
    return None


@cache
def source_kinds() -> dict[str, type[SourceKind]]:
    return subclasses_in(__name__, SourceKind, first=("aligned", "tables", "mtdata", "ted"))


def formats() -> dict[str, type[Format]]:
    return {name: kind for name, kind in source_kinds().items() if issubclass(kind, Format)}


def kind_of_file(path: Path) -> str:
    """For `isomt pairs`: the kind that one of its suffixes names, or else TSV."""
    kinds = {
        suffix: name
        for name, kind in formats().items()
        for suffix in (name, *kind.suffixes)
        if kind.value_type is File and name != "tsv" and not kind.is_monolingual
    }
    suffixes = (suffix.removeprefix(".").lower() for suffix in reversed(path.suffixes))
    return next((kinds[suffix] for suffix in suffixes if suffix in kinds), "tsv")
