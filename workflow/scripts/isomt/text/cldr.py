"""What Unicode's locale data (CLDR) says of language codes."""

from collections.abc import Container
from functools import cache

from babel import Locale
from babel.core import LOCALE_ALIASES, get_global


@cache
def english() -> Locale:
    return Locale("en")


def _replacement(code: str) -> str:
    return str(get_global("language_aliases").get(code, code))


@cache
def usual_code(code: str) -> str:
    """One code for all that a language has: `zh` for `zho` and `cmn`, and `nb` for `no`.

    One that stands for a variety stays, as Dari's `prs` does, which CLDR writes `fa_AF`.
    """
    if "_" in (replaced := _replacement(code)):
        return code
    return str(LOCALE_ALIASES.get(replaced, replaced).split("_")[0])


@cache
def short_code(code: str) -> str:
    """Its two-letter code, where a three-letter one has one. Other codes stay as they are."""
    replaced = _replacement(code)
    return replaced if len(code) == 3 and len(replaced) == 2 else code


@cache
def codes_of_language(code: str) -> list[str]:
    """This code, the language's usual one, its others, and last any that it is a variety of."""
    known = {*get_global("language_aliases"), *LOCALE_ALIASES}
    others = sorted(old for old in known if "_" not in old and usual_code(old) == usual_code(code))
    return list(dict.fromkeys([code, usual_code(code), *others, _replacement(code).split("_")[0]]))


def code_among(code: str, known: Container[str]) -> str | None:
    """What a model that knows these codes calls the language."""
    return next((other for other in codes_of_language(code) if other in known), None)


def is_language(code: str) -> bool:
    return any(
        name in english().languages or name in get_global("likely_subtags")
        for name in (code, _replacement(code).split("_")[0])
    )


def usual_region(region: str) -> str:
    """`GB` for `UK`."""
    replacements = get_global("territory_aliases").get(region, [])
    return str(replacements[0]) if len(replacements) == 1 else region


def likely(code: str, region: str | None = None) -> tuple[str | None, str | None]:
    """The script and the region that are assumed for a language."""
    table = get_global("likely_subtags")
    for name in (code, _replacement(code), _replacement(code).split("_")[0]):
        if found := table.get(f"{name}_{region}") or table.get(name):
            _, script, territory = found.split("_")
            return script, territory
    return None, None
