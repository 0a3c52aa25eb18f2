"""Is what a server sent the kind of file that was asked for, and is it whole?"""

import re
import zipfile
from pathlib import Path

from isomt.downloads.addresses import shown
from isomt.text.archives import extract
from isomt.text.compression import blaming_damage_on, decompressed, open_bytes

OPENING_BYTES = 1 << 14

_PREAMBLE = re.compile(rb"(\xef\xbb\xbf|\s+|<!--.*?(-->|\Z)|<\?xml.*?\?>)*", re.DOTALL)
_PAGE = re.compile(rb"<(!doctype\s+html|html[\s>]|error>\s*<code>)", re.IGNORECASE)
_PART_OF_PAGE = re.compile(rb"<(head|body|meta|script|title|link|div|center|h1)[\s>]", re.I)
_ARCHIVE_NAME = re.compile(r"\.(zip|tgz|tar(\.\w+)?)$", re.IGNORECASE)
_BINARY_NAME = re.compile(r"\.(zip|tgz|tar|gz|xz|bz2|zst|pt|bin|ftz)$", re.IGNORECASE)
_ZIP_OPENING = b"PK\x03\x04"


def wrong_kind(opening: bytes, name: str, content_type: str) -> str | None:
    """What a file is instead of data, by its first bytes. Servers call much data HTML."""
    if not opening:
        return "an empty file"
    preamble = _PREAMBLE.match(opening)
    rest = opening[preamble.end() :] if preamble else opening
    cannot_be_markup = content_type.startswith("text/html") or _BINARY_NAME.search(name)
    if _PAGE.match(rest) or (cannot_be_markup and (not rest or _PART_OF_PAGE.match(rest))):
        return "a web page"
    if _BINARY_NAME.search(name) and rest.startswith((b'{"', b"{\n")):
        return "a message in JSON"
    return None


def explain_wrong_kind(address: str, kind: str) -> str:
    return (
        f"{shown(address)} gave {kind}, not data. It may need a login, or have moved. "
        "Correct it, name a local copy, or leave this part out with `enabled: false`."
    )


def require_whole(path: Path, name: str) -> None:
    """Reads all of an archive or a compressed file, whose checksums then show any damage."""
    with open_bytes(path) as file, blaming_damage_on(name):
        is_zip = file.read(4) == _ZIP_OPENING
        file.seek(0)
        if is_zip:
            if member := zipfile.ZipFile(file).testzip():
                raise zipfile.BadZipFile(f"{member} fails its checksum")
        elif _ARCHIVE_NAME.search(name):
            extract(path, [], path.parent)
        elif (stream := decompressed(file)) is not file:
            while stream.read(1 << 20):
                pass
