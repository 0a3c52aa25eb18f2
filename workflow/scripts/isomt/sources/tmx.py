"""Translation memories."""

import re
from collections.abc import Iterator
from typing import Any

from isomt.sources import Format
from isomt.specs import Reading
from isomt.text import xml
from isomt.text.cleaning import MARKUP
from isomt.text.keyed import Entry, keyed_rows
from isomt.text.lines import TextFile
from isomt.text.rows import Row

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_HOLD_CODE = ("bpt", "ept", "it", "ph", "ut")  # of the format that the text was taken from
_BREAK = re.compile(r"<br\b|\\(n|line|tab|par)\b|\n", re.IGNORECASE)


def _text_of(element: Any) -> str:
    text = element.text or ""
    for child in element:
        if not isinstance(child.tag, str):
            text += child.text  # an entity, as typed
        elif child.tag.rpartition("}")[2] in _HOLD_CODE:
            text += MARKUP + " " * bool(_BREAK.search(child.text or ""))
        else:
            text += _text_of(child)
        text += child.tail or ""
    return text


def _units(text: TextFile) -> Iterator[Entry]:
    for unit in xml.elements(text, "tu"):
        entry = Entry(unit.sourceline)
        for segment in unit.iter("{*}seg"):
            variant = segment.getparent()
            language = variant.get(_LANGUAGE) or variant.get("lang") or ""
            entry.add(language.lower(), _text_of(segment))
        yield entry


class Tmx(Format):
    name = "tmx"
    description = "A translation memory. Inline formatting codes are left out, and counted."
    options = ("archive", "encoding", "columns")

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        return keyed_rows(_units(texts[0]), reading, texts[0].name)
