"""Multitarget TED (Duh, 2018): aligned files inside one archive."""

from typing import Literal

from isomt.sections import File
from isomt.sources import SourceKind
from isomt.specs import DocumentIds

TED_ADDRESS = "https://www.cs.jhu.edu/~kevinduh/a/multitarget-tedtalks/multitarget-ted.tgz"


def _folder(codes: list[str]) -> str:
    return "en-" + next(code for code in codes if code != "en")


class Ted(SourceKind):
    name = "ted"
    description = "A split of Multitarget TED, for a pair with English."
    value_type = Literal["train", "dev", "test1"]
    usual_pairs = 150_000
    layout = "files"

    @property
    def inputs(self) -> list[File]:
        return [self.archive or File.model_validate(TED_ADDRESS)]

    def members(self, codes: list[str]) -> list[str]:
        pair = _folder(codes)
        return [f"multitarget-ted/{pair}/raw/ted_{self.value}_{pair}.raw.{code}" for code in codes]

    def document_ids(self, codes: list[str]) -> DocumentIds:
        """Each line is <TALK:TIME>."""
        pair = _folder(codes)
        member = f"multitarget-ted/{pair}/meta/ted_{self.value}_{pair}.seekvideo"
        return DocumentIds(member, r"<(\d+):.*>")

    @property
    def label(self) -> str:
        return f"TED {self.value}"

    @property
    def short_name(self) -> str:
        return str(self.value)

    def language_fault(self, names: list[list[str]]) -> str | None:
        has_english = any("en" in of_language for of_language in names)
        return None if has_english else "Multitarget TED has pairs with English only"
