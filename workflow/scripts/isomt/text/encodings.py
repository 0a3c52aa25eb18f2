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
    """By most of its lines. chardet gives up on UTF-8 at the first stray byte."""
    valid = invalid = 0
    for line in lines:
        if not line.isascii():
            is_valid = line.decode(errors="ignore").encode() == line
            valid, invalid = valid + is_valid, invalid + (not is_valid)
            if valid + invalid == _TELLING_LINES:
                break
    return valid > invalid


def encoding_of(opening: bytes, stated: str | None) -> str:
    """Unicode's encodings show themselves. Any other has to be stated."""
    unless_shown = stated if stated in _UNICODE else "utf-8"
    found = chardet.detect(
        opening, include_encodings=_UNICODE, no_match_encoding=unless_shown, compat_names=False
    )["encoding"]
    if stated and stated not in _UNICODE and found in (None, "utf-8"):
        return stated
    return found or unless_shown
