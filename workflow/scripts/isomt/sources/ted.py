"""Multitarget TED (Duh, 2018): aligned files inside one archive."""

from dataclasses import replace
from typing import Literal

from isomt.sections import File
from isomt.sources import DocumentIds, SourceKind, other_variety
from isomt.specs import Language, Reading

TED_ADDRESS = "https://www.cs.jhu.edu/~kevinduh/a/multitarget-tedtalks/multitarget-ted.tgz"


def _folder(reading: Reading) -> str:
    return "en-" + next(language.code for language in reading.languages if language.code != "en")


class Ted(SourceKind):
    name = "ted"
    description = "A split of Multitarget TED, for a pair with English."
    value_type = Literal["train", "dev", "test1"]
    usual_pairs = 150_000
    layout = "files"

    @property
    def inputs(self) -> list[File]:
        return [self.archive or File.model_validate(TED_ADDRESS)]

    def reading(self, general: Reading) -> Reading:
        pair = _folder(general)
        stem = f"multitarget-ted/{pair}/raw/ted_{self.value}_{pair}.raw"
        return replace(
            general, members=[f"{stem}.{language.code}" for language in general.languages]
        )

    def document_ids(self, reading: Reading) -> DocumentIds:
        """A line has a <TALK:TIME> for each caption of its sentence. They fit the raw text too."""
        pair = _folder(reading)
        member = f"multitarget-ted/{pair}/tok/ted_{self.value}_{pair}.tok.seekvideo"
        return DocumentIds(member, r"<(\d+):.*>")

    @property
    def label(self) -> str:
        return f"TED {self.value}"

    @property
    def short_name(self) -> str:
        return str(self.value)

    def language_fault(self, languages: list[Language]) -> str | None:
        codes = [language.code for language in languages]
        if "en" not in codes or set(codes) == {"en"}:
            return "Multitarget TED has pairs with English only"
        return other_variety("Multitarget TED", codes, languages)
