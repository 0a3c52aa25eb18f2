"""Multitarget TED (Duh, 2018): aligned files inside one archive."""

from typing import Literal

from isomt.sections import File
from isomt.sources import SourceKind

TED_ADDRESS = "https://www.cs.jhu.edu/~kevinduh/a/multitarget-tedtalks/multitarget-ted.tgz"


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
        pair = "en-" + next(code for code in codes if code != "en")
        return [f"multitarget-ted/{pair}/raw/ted_{self.value}_{pair}.raw.{code}" for code in codes]

    @property
    def label(self) -> str:
        return f"TED {self.value}"

    @property
    def short_name(self) -> str:
        return str(self.value)

    def language_fault(self, names: list[list[str]]) -> str | None:
        has_english = any("en" in of_language for of_language in names)
        return None if has_english else "Multitarget TED has pairs with English only"
