"""A language as a file or a config spells it, and whether that serves the pair."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from isomt.specs import Language
from isomt.text.languages import TAG, english, writing_system


def _usual_code(code: str) -> str:
    """`zh` for `zho` and `cmn`."""
    return str(get_global("language_aliases").get(code, code).split("_")[0])


@dataclass(frozen=True)
class Variety:
    code: str
    script: str | None = None
    region: str | None = None
    is_word: bool = field(default=False, compare=False)  # "Chinese" implies no script; `zh` does

    def __str__(self) -> str:
        return "_".join(filter(None, (self.code, self.script, self.region)))

    @classmethod
    def of(cls, tag: str) -> "Variety | None":
        if not (match := TAG.fullmatch(tag.strip().lower())):
            return None
        script, region = match[2] and match[2].title(), match[3] and match[3].upper()
        variety, known = cls(_usual_code(match[1]), script, region), english()
        is_language = variety.code in known.languages or variety.code in get_global(
            "likely_subtags"
        )
        has_script = script is None or script in known.scripts
        return (
            variety
            if is_language and has_script and (not region or region in known.territories)
            else None
        )

    @classmethod
    def wanted(cls, language: Language) -> "Variety":
        return cls.of(language.as_typed or language.tag) or cls(language.code)

    def is_of(self, language: Language) -> bool:
        return self.code == _usual_code(language.code)

    def serves(self, language: Language) -> bool:
        """In the same script, and of no other region than the one asked for."""
        wanted = Variety.wanted(language)
        has_script = (
            (self.is_word and not self.script and not self.region)
            or self.script in language.scripts
            or writing_system(str(self)) == writing_system(str(wanted))
        )
        regions = {self.region, wanted.region} - {None}
        return self.is_of(language) and has_script and len(regions) < 2


@cache
def names_of_languages(codes: tuple[str, ...]) -> dict[str, Variety]:
    """In English and in these languages. The names of small ones are often ordinary words."""
    names = {}
    for speaker in (*codes, "en"):
        with suppress(UnknownLocaleError):
            for tag, name in Locale(speaker).languages.items():
                variety = Variety.of(tag)
                if variety and (len(variety.code) == 2 or tag in codes):
                    names[name.lower()] = replace(variety, is_word=True)
    return names


def qualified(language: Variety, words: list[str]) -> tuple[Variety, list[str]]:
    """With the script or region among the words, as in "Portuguese (Brazil)"; and the rest."""
    phrase = " ".join(words)
    for part, names in (("script", english().scripts), ("region", english().territories)):
        for code, name in names.items():
            for spelling in (name.lower(), code.lower()) if code != "IN" else (name.lower(),):
                if f" {spelling} " in f" {phrase} ":
                    language = replace(language, **{part: code})
                    phrase = f" {phrase} ".replace(f" {spelling} ", " ").strip()
    return language, phrase.split()
