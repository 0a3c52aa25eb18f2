"""Scripts under their ISO 15924 codes, and which of Unicode's scripts each code stands for."""

import re
from functools import cache

from isomt.errors import IsomtError, unknown
from isomt.text.cldr import english

_VARIANT = re.compile(r"(.+?) \([^()]+ variant\)")
_ALIAS = re.compile(r".*\(alias for (?:\w+ subset of )?(.+)\)")


@cache
def script_names() -> dict[str, str]:
    import pycountry

    return {script.alpha_4: script.name for script in pycountry.scripts}


@cache
def _codes_by_name() -> dict[str, str]:
    """The standard's `Hangul (Hangŭl, Hangeul)` goes by `hangul`, and `Han (Hanzi...)` by `han`."""
    return {
        name.partition(" (")[0].lower(): code
        for code, name in script_names().items()
        if not (_VARIANT.fullmatch(name) or _ALIAS.fullmatch(name))
    }


def _is_in_unicode(code: str) -> bool:
    import regex

    try:
        return bool(regex.compile(rf"\p{{sc={code}}}")) and not code.startswith("Z")
    except regex.error:
        return False


@cache
def _parts(code: str) -> list[str]:
    """A code's name says if it is a variant of a script, or stands for several."""
    name = script_names().get(code, "")
    if not (match := _ALIAS.fullmatch(name) or _VARIANT.fullmatch(name)):
        return [code]
    parts = (_codes_by_name().get(part.lower(), part) for part in match[1].split(" + "))
    return [script for part in parts for script in _parts(part)]


def unicode_scripts(code: str) -> list[str]:
    """`Aran` is `Arab`, and `Jpan` is three. There are none where Unicode has no such letters."""
    return list(filter(_is_in_unicode, _parts(code)))


def are_one_script(first: str | None, second: str | None) -> bool:
    """A variant goes with its script, but not with another variant, as `Hans` with `Hant`."""
    if first == second or first is None or second is None:
        return first == second
    are_variants = all(_VARIANT.fullmatch(script_names().get(code, "")) for code in (first, second))
    return not are_variants and not set(_parts(first)).isdisjoint(_parts(second))


def canonical_script(text: str) -> str:
    """`cyrl` and `Cyrillic` become `Cyrl`."""
    usual_names = {name.lower(): code for code, name in english().scripts.items()}
    code = str((usual_names | _codes_by_name()).get(text.lower(), text.title()))
    if code not in script_names():
        raise IsomtError(unknown("script", text, script_names()))
    if not unicode_scripts(code):
        raise IsomtError(
            f"Unicode has no letters of the script '{code}' ({script_names()[code]}). Name the "
            "script that your text is typed in, such as Latn"
        )
    return code
