"""XML, a part at a time. No entity is expanded, and nothing is fetched."""

import re
from collections.abc import Iterator
from typing import Any

from isomt.errors import IsomtError
from isomt.text.compression import blaming_damage_on, decompressed
from isomt.text.lines import SET_ENCODING, TextFile, with_opening

# A declaration that can be read byte by byte is in no wide encoding, whatever it says. An editor
# leaves it so when it saves a file anew.
_STALE_DECLARATION = re.compile(
    rb"(?i)(\xef\xbb\xbf)?<\?xml[^>]*encoding=.(utf-?(16|32)|ucs|unicode)"
)


def elements(text: TextFile, tag: str) -> Iterator[Any]:
    """Each is forgotten when the next is asked for."""
    from lxml import etree

    with text.open() as file, blaming_damage_on(text.name):
        stream, opening = with_opening(decompressed(file), text.name)
        found = etree.iterparse(
            stream,
            tag=f"{{*}}{tag}",
            encoding=text.encoding or ("utf-8" if _STALE_DECLARATION.match(opening) else None),
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for number, (_, element) in enumerate(found):
                if number == 0:
                    _refuse_entities(element.getroottree().docinfo.internalDTD, text.name)
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            if "encoding" in error.msg.lower():
                raise IsomtError(f"{text.name}: {error.msg}. {SET_ENCODING}") from None
            raise IsomtError(
                f"{text.name} is cut off, or is not well-formed XML: {error.msg}. Mend that line, "
                "or get a new copy."
            ) from None


def _refuse_entities(declarations: Any, name: str) -> None:
    for entity in declarations.entities() if declarations else []:
        raise IsomtError(
            f"{name} declares the XML entity '{entity.name}', and entities are never expanded. "
            "Write its text out, and remove the declaration."
        )
