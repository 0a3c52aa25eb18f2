"""Text in one language, for a model that reads it without a translation."""

from collections.abc import Iterator

from isomt.sources import Format
from isomt.specs import Reading
from isomt.text.disguises import plain_lines
from isomt.text.lines import TextFile
from isomt.text.rows import Row, Sides


class Monolingual(Format):
    name = "monolingual"
    description = (
        "A text file with one sentence on each line and no translations. It serves a single "
        "language that a group lists in place of a language pair."
    )
    is_monolingual = True

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        """Each sentence is on both sides, so later stages store and count it as any pair."""
        return (Sides(number, line, line) for number, line in enumerate(plain_lines(texts[0]), 1))
