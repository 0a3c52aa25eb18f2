"""Multitarget TED (Duh, 2018): aligned files inside one archive."""

from dataclasses import replace
from typing import Literal

from isomt.sections import File
from isomt.sources import DocumentIds, SourceKind, other_variety
from isomt.specs import Language, Reading
from isomt.text.cldr import usual_code

TED_ADDRESS = "https://www.cs.jhu.edu/~kevinduh/a/multitarget-tedtalks/multitarget-ted.tgz"


def _codes(reading: Reading) -> list[str]:
    return [usual_code(language.code) for language in reading.languages]


def _folder(reading: Reading) -> str:
    return "en-" + next(code for code in _codes(reading) if code != "en")


class Ted(SourceKind):
    name = "ted"
    description = (
        "The name of a split of the Multitarget TED talks, which isomt downloads. One language of "
        "the pair must be English."
    )
    value_type = Literal["train", "dev", "test1"]
    usual_pairs = 150_000
    layout = "files"

    @property
    def inputs(self) -> list[File]:
        return [self.archive or File.model_validate(TED_ADDRESS)]

    def reading(self, general: Reading) -> Reading:
        pair = _folder(general)
        stem = f"multitarget-ted/{pair}/raw/ted_{self.value}_{pair}.raw"
        return replace(general, members=[f"{stem}.{code}" for code in _codes(general)])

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
