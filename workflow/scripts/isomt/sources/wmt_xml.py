"""The XML in which WMT has published its test sets since 2021."""

from collections.abc import Iterator
from typing import Any

from isomt.errors import IsomtError
from isomt.sources import FormatWithDocuments
from isomt.specs import Reading
from isomt.text import xml
from isomt.text.keyed import Entry, as_key, keyed_rows
from isomt.text.lines import TextFile
from isomt.text.rows import Row, Skipped


def _by_id(side: Any, name: str) -> dict[str, Any]:
    """Its segments. Sides are matched by these ids, since a reference may lack a segment."""
    segments = list(side.iter("{*}seg"))
    by_id = {segment.get("id"): segment for segment in segments}
    if len(by_id) < len(segments):
        raise IsomtError(f"{name}, line {side.sourceline}: each <seg> here needs a different id.")
    return by_id


def _segments(document: Any, name: str) -> Iterator[Entry | Skipped]:
    """Each with its references, in the order of their translators' names."""
    references = sorted(document.iterfind("{*}ref"), key=lambda ref: ref.get("translator", ""))
    translations = [(as_key(side.get("lang", "")), _by_id(side, name)) for side in references]
    for source in document.iterfind("{*}src"):
        for number, segment in _by_id(source, name).items():
            entry = Entry(segment.sourceline, {"document_id": document.get("id")})
            entry.add(as_key(source.get("lang", "")), "".join(segment.itertext()))
            for language, segments in translations:
                if number in segments and (text := "".join(segments[number].itertext())).strip():
                    entry.add(language, text)
            if "testsuite" in document.attrib:
                yield Skipped(entry.line, "test_suite")
            else:
                yield entry if len(entry.cells) > 2 else Skipped(entry.line, "no_reference")


def _entries(text: TextFile) -> Iterator[Entry | Skipped]:
    is_empty = True
    for document in xml.elements(text, "doc"):
        for entry in _segments(document, text.name):
            is_empty = False
            yield entry
    if is_empty:
        raise IsomtError(
            f"{text.name} has no <doc> with a <src>, as WMT's XML has had since 2021. Give an "
            "earlier test set as `sacrebleu`, and a translation memory as `tmx`."
        )


class WmtXml(FormatWithDocuments):
    name = "wmt_xml"
    description = "A test set in the XML format that WMT publishes. Its document ids are read too."
    suffixes = ("xml",)

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        return keyed_rows(_entries(texts[0]), reading, texts[0].name)
