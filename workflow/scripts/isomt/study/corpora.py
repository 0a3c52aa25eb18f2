"""Config: where the text comes from."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator, model_validator

from isomt.corpus.lines import known_encoding
from isomt.errors import IsomtError
from isomt.study.languages import canonical_pair
from isomt.study.section import Count, Location, Name, PairName, Section, is_address, no_repeats

TED_ADDRESS = "https://www.cs.jhu.edu/~kevinduh/a/multitarget-tedtalks/multitarget-ted.tgz"


class File(Section):
    """A file. Where no checksum is given, write just its path or address."""

    at: Location = Field(description="A path, relative to the working folder, or an address.")
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = Field(
        None, description="What the download must hash to. Without it, the digest is recorded."
    )

    @classmethod
    def expand_shorthand(cls, data: Any) -> Any:
        return {"at": data} if isinstance(data, str | int) else data

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        return {"anyOf": [{"type": "string"}, handler(schema)]}

    @model_validator(mode="after")
    def _checksums_are_for_downloads(self) -> "File":
        if self.sha256 and not is_address(self.at):
            raise IsomtError("sha256 is checked for addresses only; remove it for a local file")
        return self


class Source(Section):
    """One part of a corpus. Give one of `files`, `tsv`, `csv`, `mtdata` and `ted`."""

    files: Annotated[list[File], Field(min_length=2, max_length=2)] | None = Field(
        None, description="Two aligned files, the source language first."
    )
    tsv: File | None = Field(None, description="A tab-separated table. Quotes are text.")
    csv: File | None = Field(None, description="A table with commas or semicolons, and quoting.")
    mtdata: str | None = Field(None, description="A dataset id in mtdata's index.")
    ted: Literal["train", "dev", "test1"] | None = Field(
        None, description="A split of Multitarget TED, for a pair with English."
    )
    archive: File | None = Field(
        None,
        description="A tar or zip file, of which `files`, `tsv` or `csv` name members. "
        "With `ted`, your copy of the TED archive.",
    )
    encoding: Annotated[str | None, AfterValidator(known_encoding)] = Field(
        None, description="For text that is not UTF-8 or UTF-16, such as `cp1251`."
    )
    columns: Annotated[list[Count], Field(min_length=2, max_length=2)] | None = Field(
        None, description="The source's and the target's column, from 1, where no header says."
    )
    max_lines: Count | None = Field(None, description="Read only so many lines of this part.")
    enabled: bool = Field(True, description="`false` leaves this part out.")

    @model_validator(mode="after")
    def _consistent(self) -> "Source":
        if self.columns and (self.kind not in ("tsv", "csv") or len(set(self.columns)) < 2):
            raise IsomtError("columns takes two different numbers, and goes with tsv or csv")
        if self.files and self.files[0] == self.files[1]:
            raise IsomtError(f"files names {self.files[0].at} for both languages")
        if self.mtdata is not None:
            if not re.fullmatch(r"[\w.]+(-[\w.]+){4}", self.mtdata, re.ASCII):
                raise IsomtError(
                    f"'{self.mtdata}' is not an mtdata id such as "
                    "Statmt-news_commentary-16-eng-rus; `mtdata list -l eng-rus` shows them"
                )
            if self.archive or self.encoding:
                raise IsomtError("archive and encoding do not go with mtdata")
            if "flores101" in self.mtdata:
                raise IsomtError("mtdata's flores101 ids point at Zulu files; use flores200")
        return self

    @property
    def kind(self) -> str:
        return self.exactly_one("files", "tsv", "csv", "mtdata", "ted")

    @property
    def texts(self) -> list[File]:
        return self.files or [file for file in (self.tsv, self.csv) if file]

    @property
    def inputs(self) -> list[File]:
        """The files that must be on disk before reading."""
        if self.ted:
            return [self.archive or File.model_validate(TED_ADDRESS)]
        return [self.archive] if self.archive else self.texts


class PairSources(Section):
    """The text of one language pair. Parts are joined in this order."""

    train: list[Source] = Field([], description="Training text. Imported models need none.")
    dev: list[Source] = Field(description="For validation and analysis; removed from `train`.")
    test: list[Source] = Field([], description="A held-out set, analysed beside `dev`.")

    @field_validator("train", "dev", "test", mode="before")
    @classmethod
    def _one_source_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, dict) else value

    def enabled(self, split: str) -> list[Source]:
        return [source for source in getattr(self, split) if source.enabled]


class Corpus(Section):
    """A corpus. A pair serves its reverse too: `en-ru` gives `ru-en`."""

    pairs: dict[PairName, PairSources] = Field(description="The text of each language pair.")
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
