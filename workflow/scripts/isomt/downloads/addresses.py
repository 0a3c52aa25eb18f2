"""An address as it may be shown: without its login, and without what may be a token.

https://ann:pw@host/a?download=true&sig=xyz
https://hidden-cec784:hidden@host/a?download=true&sig=hidden-2f95e0

The short digests tell two addresses apart. A password gets none, since it could be guessed from it.
"""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from boltons.iterutils import remap

from isomt.storage.digests import digest

_HIDDEN = "hidden"
_PARTS = re.compile(
    r"(?P<scheme>[^/]*//)?"
    # The second is a login whose password has a `/`, `?` or `#` that should have been encoded.
    r"(?:(?P<login>[^/?#]*|[^/?#:@\[]*:(?!\d+(?:[/?#]|$)).*)@)?"
    r"(?P<place>.*?)(?P<parameters>(?:[?#]|;[\w-]+=).*)?",
    re.DOTALL,
)
_PARAMETER = re.compile(r"(?<=[?#&;])(?:(?P<name>[\w.%\[\]-]+)=)?(?P<value>[^#&;]+)")
_PASSWORD_NAME = re.compile(r"pass|pwd|^pw$|^pin$", re.IGNORECASE)
_SECRET_NAME = re.compile(r"token|key|secret|sig|auth|code|session|credential", re.IGNORECASE)
# A token can go by any name, so a value is shown only if its name or its form vouches for it.
_PLAIN_NAME = re.compile(
    r"f|file(_?name)?|path|name|format|export|download|dl|raw|inline|ref|rev(ision)?|branch|"
    r"v(ersion)?|lang(uage)?s?|pair|src|trg|source|target|split|corpus|dataset",
    re.IGNORECASE,
)
_PLAIN_VALUE = re.compile(r"\d{1,5}|true|false|y|n|yes|no", re.IGNORECASE)
_WORD = re.compile(r"""[^\s'"<>]+('[^\s'"<>]+)*""")
_WORD_WITH_SECRET = re.compile(r"://|:.*@|\?[\w.%-]+=|^/.*\?")


def _masked(secret: str) -> str:
    is_masked = re.fullmatch(f"({_HIDDEN}-[0-9a-f]{{6}})?", secret)
    return secret if is_masked else f"{_HIDDEN}-{digest(secret)[:6]}"


def _is_plain(name: str | None, value: str) -> bool:
    if name is None:
        return bool(_PLAIN_NAME.fullmatch(value.removesuffix("=")) or _PLAIN_VALUE.fullmatch(value))
    if _PLAIN_NAME.fullmatch(name):
        return not re.search(r"://.*[@?]|\?.*=", unquote(value))  # another address inside it
    return bool(_PLAIN_VALUE.fullmatch(value)) and not _SECRET_NAME.search(name)


def _rewritten(address: str, mask: Callable[[str], str]) -> str:
    """Passwords go, and `mask` is applied to every other secret."""

    def parameter(match: re.Match[str]) -> str:
        name, value = match["name"], match["value"]
        if name and _PASSWORD_NAME.search(name):
            value = _HIDDEN
        elif not _is_plain(name, value):
            value = mask(value)
        return f"{name}={value}" if name else value

    scheme, login, place, parameters = _split(address)
    user, colon, password = login.removesuffix("@").partition(":")
    login = login and f"{mask(user)}{colon}{password and _HIDDEN}@"
    return scheme + login + place + _PARAMETER.sub(parameter, parameters)


def _split(address: str) -> tuple[str, str, str, str]:
    parts = _PARTS.fullmatch(address)
    assert parts  # each of them is optional
    login = "" if parts["login"] is None else f"{parts['login']}@"
    return parts["scheme"] or "", login, parts["place"], parts["parameters"] or ""


def _has_scheme(location: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]*://", location))


def shown(location: str) -> str:
    """A path, or an address that has no secret, stays as it is."""
    return _rewritten(location, _masked) if _has_scheme(location) else location


def without_password(location: str) -> str:
    """For the digests that name files. A token or a user's name may choose the file, so counts."""
    return _rewritten(location, str) if _has_scheme(location) else location


def with_addresses(rewrite: Callable[[str], str], settings: Any) -> Any:
    """A copy of nested settings, with `shown` or `without_password` applied to each text."""
    return remap(
        settings, lambda _, key, value: (key, rewrite(value) if isinstance(value, str) else value)
    )


def shown_in(text: str) -> str:
    """For words that we did not put together, in which an address may lack its scheme or host."""

    def word_as_shown(match: re.Match[str]) -> str:
        word = match[0].rstrip(".,:;)]}")
        if not _WORD_WITH_SECRET.search(word):
            return match[0]
        is_whole = re.match(r"[^/?]*://", word)
        rewritten = _rewritten(word, _masked) if is_whole else _rewritten(f"//{word}", _masked)[2:]
        return rewritten + match[0][len(word) :]

    return _WORD.sub(word_as_shown, text)


def secret_pieces(address: str) -> dict[str, str]:
    """Each stretch that has a secret, and how it is shown. Some logs have only one of them."""

    def pieces(location: str) -> tuple[str, str]:
        _, login, place, parameters = _split(location)
        return f"//{login}", place.rpartition("/")[2] + parameters

    both = zip(pieces(address), pieces(shown(address)), strict=True)
    return {typed: masked for typed, masked in both if typed != masked}
