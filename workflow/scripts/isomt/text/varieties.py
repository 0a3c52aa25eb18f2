"""A language as a file or a config spells it, and whether that serves the pair."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from babel import Locale, UnknownLocaleError

from isomt.specs import Language
from isomt.text.cldr import english, is_language, usual_code, usual_region
from isomt.text.languages import TAG, writing_system
from isomt.text.scripts import are_one_script, script_names

# An encoding, a private note, or a registered variant such as German's `-1996`.
_SILENT_END = re.compile(r"(\.[\w-]+|-x-.*|(?<=[-_][a-z]{2})-(\d{4}|[a-z]{5,8}))$", re.IGNORECASE)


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
        script = match[2] and match[2].title()
        region = match[3] and usual_region(match[3].upper())
        is_known = (
            is_language(match[1])
            and (not script or script in script_names())
            and (not region or region in english().territories)
        )
        return cls(usual_code(match[1]), script, region) if is_known else None

    @classmethod
    def stated_by(cls, label: str) -> "Variety | None":
        """Of a label that is meant as a tag, without an end that says nothing of its script."""
        tag = _SILENT_END.sub("", label.strip())
        return cls.of(tag) or cls.of(re.sub(r"^(\w{2,3})[-_][A-Za-z]{2}$", r"\1", tag))  # en_XX

    @classmethod
    def wanted(cls, language: Language) -> "Variety":
        return cls.of(language.as_typed or language.tag) or cls(language.code)

    def is_of(self, language: Language) -> bool:
        return self.code == usual_code(language.code)

    def serves(self, language: Language) -> bool:
        """In the same script, and of no other region than the one asked for."""
        wanted = Variety.wanted(language)
        has_script = (
            (self.is_word and not self.script and not self.region)
            or self.script in language.scripts
            or are_one_script(writing_system(str(self)), writing_system(str(wanted)))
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
                if variety and (len(variety.code) == 2 or variety.code in codes):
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
