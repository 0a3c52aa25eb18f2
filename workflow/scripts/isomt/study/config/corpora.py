"""Config: where the text comes from."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError, field_validator, model_validator

from isomt.errors import IsomtError
from isomt.sections import (
    Count,
    File,
    KeyFault,
    Label,
    Name,
    Section,
    Share,
    faults_in,
    is_address,
    no_repeats,
    with_keys,
)
from isomt.sources import SourceKind, source_kinds
from isomt.specs import MAX_DROPPED, is_one_language
from isomt.study.config.each_pair import filled
from isomt.study.config.names import PairName
from isomt.text.encodings import known_encoding
from isomt.text.languages import LanguagePair, canonical_pair

NOT_ABOUT_THE_TEXT = {"documents", "trust_sides", "max_dropped"}  # these change no row of a source
_KEY_OF_EACH_KIND = {
    name: (kind.value_type | None, Field(None, description=kind.description))
    for name, kind in source_kinds().items()
}


def _known_encodings(names: str | list[str] | None) -> str | list[str] | None:
    if isinstance(names, list):
        return list(map(known_encoding, names))
    return names and known_encoding(names)


_KindKeys: Any = with_keys(_KEY_OF_EACH_KIND)


class Source(_KindKeys):
    """One part of a corpus. Give one of the keys above `archive`."""

    archive: File | None = Field(
        None,
        description="A tar or zip file, of which `files`, `tsv` and the like name members. "
        "With `ted` or `sacrebleu`, your own copy of its download.",
    )
    encoding: Annotated[str | list[str] | None, AfterValidator(_known_encodings)] = Field(
        None,
        description="For text that is not UTF-8 or UTF-16, such as `cp1251`; or a list, with one "
        "for each file.",
    )
    columns: Annotated[list[Count], Field(min_length=2, max_length=2)] | None = Field(
        None,
        description="The source's and the target's column, from 1, whatever a header says. With "
        "`files`, the column of each file.",
    )
    max_lines: Count | None = Field(None, description="Read only so many lines of this part.")
    max_dropped: Share = Field(
        MAX_DROPPED, description="Stop if more than this share of its rows gives no pair."
    )
    documents: File | None = Field(
        None,
        description="For `dev` and `test`: a file with each pair's document id, one a line, or a "
        "member of `archive`. Intervals then count documents and not sentences.",
    )
    trust_sides: bool = Field(
        False,
        description="Its sides are in the right order, even if they [seem swapped]"
        "(data.md#how-files-are-read) beside the other parts.",
    )
    enabled: bool = Field(True, description="`false` leaves this part out.")

    @model_validator(mode="after")
    def _consistent(self) -> "Source":
        kind = self.kind
        for option in ("archive", "encoding", "columns"):
            if getattr(self, option) and option not in kind.options:
                raise IsomtError(f"{option} does not go with {kind.name}")
        members = [*kind.texts, *filter(None, [self.documents])] if self.archive else []
        if any(is_address(member.at) for member in members):
            raise IsomtError("beside archive, the other keys name its members, and no address")
        if self.documents and kind.name == "mtdata":
            raise IsomtError("documents does not go with mtdata, which brings the ids that it has")
        if isinstance(self.encoding, list) and len(self.encoding) != len(kind.texts):
            raise IsomtError("encoding takes one name, or a list with one for each file")
        if self.columns and len(set(self.columns)) < 2 and len(kind.texts) < 2:
            raise IsomtError("columns takes two different numbers")
        return self

    @property
    def kind(self) -> SourceKind:
        name = self.exactly_one(*source_kinds())
        return source_kinds()[name](getattr(self, name), self.archive)

    @property
    def documents_file(self) -> File | None:
        """Where `documents` is a file of its own."""
        return None if self.archive else self.documents


class PairSources(Section):
    """The text of one language pair. Parts are joined in this order."""

    train: list[Source] = Field([], description="Training text. Imported models need none.")
    dev: list[Source] = Field(description="For validation and analysis; removed from `train`.")
    test: list[Source] = Field([], description="A held-out set, analysed beside `dev`.")

    @field_validator("train", "dev", "test", mode="before")
    @classmethod
    def _one_source_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, dict) else value

    @field_validator("train")
    @classmethod
    def _documents_are_for_evaluation(cls, sources: list[Source]) -> list[Source]:
        if any(source.documents for source in sources):
            raise IsomtError("`documents` has no effect on training text; give it for dev or test")
        return sources

    def enabled(self, split: str) -> list[Source]:
        return [source for source in getattr(self, split) if source.enabled]


class Corpus(Section):
    """A corpus. A pair serves its reverse too: `en-ru` gives `ru-en`."""

    label: Label | None = Field(None, description="What captions and the report call it.")
    pairs: dict[PairName, PairSources] = Field({}, description="The text of each language pair.")
    each_pair: dict[str, Any] | None = Field(
        None,
        description="[PairSources](#pairsources) for every pair that `pairs` does not list, with "
        "`{source}` and `{target}` in place of its languages.",
    )
    filter: Name | None = Field(
        None,
        description="A name under `filters`, or the built-in `appendix-a`. "
        "Without one, only dev sentences are removed.",
    )
    shards: Annotated[int, Field(ge=1, le=512)] = Field(
        1, description="Filter jobs for each pair. The kept pairs do not depend on it."
    )
    max_lines: Count | None = Field(
        None, description="Read only so many lines of each training part that sets none itself."
    )

    @field_validator("pairs", mode="before")
    @classmethod
    def _one_spelling_a_pair(cls, pairs: Any) -> Any:
        if isinstance(pairs, dict):
            no_repeats([canonical_pair(pair) for pair in pairs])
        return pairs

    @model_validator(mode="after")
    def _pass_max_lines_to_parts(self) -> "Corpus":
        for sources in self.pairs.values():
            for source in sources.train:
                source.max_lines = source.max_lines or self.max_lines
        return self

    def spelt_out(self, needed: Iterable[str], typed: Mapping[str, str]) -> "Corpus":
        """With `each_pair` turned into `pairs`, so that it is the same as if they were listed.

        `typed` has each language's spelling in the config.
        """
        if self.each_pair is None:
            return self
        added: dict[str, PairSources] = {}
        for pair in map(LanguagePair.of, sorted(needed, key=is_one_language)):
            sides = (side for listed in self.pairs | added for side in listed.split("-"))
            if not (self.pairs.keys() & {str(pair), str(pair.reversed)} or str(pair) in sides):
                try:
                    added[str(pair)] = PairSources.model_validate(
                        filled(self.each_pair, pair, typed)
                    )
                except ValidationError as invalid:
                    path, fault = faults_in(invalid)[0].split(": ", 1)
                    raise KeyFault(f"each_pair.{path}".rstrip("."), fault) from None
        return Corpus.model_validate(dict(self) | {"pairs": self.pairs | added, "each_pair": None})
