"""Which encoding a file is read in."""

import codecs
from collections.abc import Iterable

import chardet

from isomt.errors import IsomtError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_TELLING_LINES = 1000


def known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise IsomtError(f"unknown encoding '{name}'; try cp1251, cp1252 or gb18030") from None


def is_utf_8(lines: Iterable[bytes]) -> bool:
    """Text in another encoding is almost never valid UTF-8, so a majority of lines settles it."""
    valid = invalid = 0
    for line in lines:
        if not line.isascii():
            is_valid = line.decode(errors="ignore").encode() == line
            valid, invalid = valid + is_valid, invalid + (not is_valid)
            if valid + invalid == _TELLING_LINES:
                break
    return valid > invalid


def encoding_of(opening: bytes, stated: str | None) -> str:
    found = chardet.detect(
        opening, include_encodings=_UNICODE, no_match_encoding="utf-8", compat_names=False
    )["encoding"]
    if found and found != "utf-8":
        return found
    if stated and stated.startswith("utf-16") and b"\n" in opening and b"\0" not in opening:
        return "utf-8"  # the partner of the file that was meant
    if stated and stated != "utf-16":
        return stated
    # Without a mark and without spaces, as in Thai, UTF-16 shows in its line ends alone.
    for wide in ("utf-16-le", "utf-16-be"):
        if opening.decode(wide, "ignore").count("\n") > max(1, opening.count(b"\n") / 5):
            return wide
    return "utf-8"
