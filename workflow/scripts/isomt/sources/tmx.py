"""Translation memories."""

import html
import re
from collections.abc import Iterator
from typing import Any

from isomt.sources import Format
from isomt.specs import Reading
from isomt.text import xml
from isomt.text.cleaning import MARKUP
from isomt.text.keyed import Entry, as_key, keyed_rows
from isomt.text.lines import TextFile
from isomt.text.rows import Row

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_HOLD_CODE = ("bpt", "ept", "it", "ph", "ut")  # of the format that the text was taken from
# What stands for a break or a space: TMX's types of placeholder, and the codes of other formats.
_KINDS_OF_BREAK = r"(x-)?(html-)?([lpc]b|lf|cr|br|p|tab|nbsp|space|(line|page|column)?.?break)"
_TYPE_OF_A_BREAK = re.compile(_KINDS_OF_BREAK, re.IGNORECASE)
_CODE_OF_A_BREAK = re.compile(
    r"</?(br|hr|p|div|li|[uo]l|t[dhr]|d[dt]|h[1-6])\d*\b"
    r"|<\w+:(br|cr|p|s|tab|line-break)\b"
    r"|\\([nrt~]|line|tab|par)(?![a-z])"
    rf"|type=.{_KINDS_OF_BREAK}\b|val=.\s+.\W|^\s+$|\n",
    re.IGNORECASE,
)
_BREAK = "\0"  # XML cannot hold one
_AROUND_BREAKS = re.compile(rf"[ {MARKUP}]*{_BREAK}[ {MARKUP}{_BREAK}]*")


def _stands_for_a_break(code: Any) -> bool:
    is_typed_so = _TYPE_OF_A_BREAK.fullmatch(code.get("type") or code.get("ctype") or "")
    return bool(is_typed_so or _CODE_OF_A_BREAK.search(html.unescape(code.text or "")))


def _marked_text(element: Any) -> str:
    text = element.text or ""
    for child in element:
        if not isinstance(child.tag, str):
            text += child.text  # an entity, as typed
        elif (tag := child.tag.rpartition("}")[2]) in _HOLD_CODE or not (child.text or len(child)):
            text += MARKUP + _BREAK * (tag == "br" or _stands_for_a_break(child))
        else:
            text += _marked_text(child)
        text += child.tail or ""
    return text


def _text_of(segment: Any) -> str:
    """Each break leaves one space, with those that stood beside it."""
    text = _marked_text(segment)
    if _BREAK not in text:
        return text
    return _AROUND_BREAKS.sub(lambda run: MARKUP * run[0].count(MARKUP) + " ", text)


def _units(text: TextFile) -> Iterator[Entry]:
    for unit in xml.elements(text, "tu"):
        entry = Entry(unit.sourceline)
        for segment in unit.iter("{*}seg"):
            variant = segment.getparent()
            language = variant.get(_LANGUAGE) or variant.get("lang") or ""
            entry.add(as_key(language), _text_of(segment))
        yield entry


class Tmx(Format):
    name = "tmx"
    description = (
        "A translation memory in the TMX format. Formatting codes inside its sentences are left "
        "out and counted."
    )
    options = ("archive", "encoding", "columns")

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        return keyed_rows(_units(texts[0]), reading, texts[0].name)
