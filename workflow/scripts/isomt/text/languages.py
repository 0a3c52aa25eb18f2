"""Language tags, and what CLDR knows of each language."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from isomt.errors import IsomtError, unknown
from isomt.specs import Language, is_one_language, source_of, target_of

# ISO 15924 codes that stand for several of Unicode's scripts, or for a variant of one.
_COMPOSITE_SCRIPTS = {
    "Hans": ["Hani"],
    "Hant": ["Hani"],
    "Jpan": ["Hani", "Hira", "Kana"],
    "Kore": ["Hang", "Hani"],
}
_NAMED_BY_ONE_SCRIPT = {"Kore": "Hang", "Hans": "Hani", "Jpan": "Hira"}  # in some models' codes
_SCRIPTS_WITHOUT_SPACES = {"Hani", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}
_SACREBLEU_TOKENIZERS = {"zh": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}
TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?")


@dataclass(frozen=True)
class LanguagePair:
    source: str
    target: str

    def __str__(self) -> str:
        return self.source if self.source == self.target else f"{self.source}-{self.target}"

    @classmethod
    def of(cls, canonical: str) -> "LanguagePair":
        return cls(source_of(canonical), target_of(canonical))

    @property
    def reversed(self) -> "LanguagePair":
        return LanguagePair(self.target, self.source)

    @property
    def languages(self) -> tuple[str, str]:
        return self.source, self.target


@cache
def english() -> Locale:
    return Locale("en")


@cache
def _short_codes() -> dict[str, str]:
    """ISO 639's three-letter codes that have a two-letter one."""
    aliases = get_global("language_aliases")
    return {long: short for long, short in aliases.items() if len(long) == 3 and len(short) == 2}


def _likely(code: str, region: str | None = None) -> tuple[str | None, str | None]:
    """The script and the region that CLDR assumes for a language."""
    table = get_global("likely_subtags")
    likely = table.get(f"{code}_{region}") or table.get(code)
    if not likely:
        return None, None
    _, script, territory = likely.split("_")
    return script, territory


def canonical_language(text: str) -> str:
    """`ZH-cn` and `zho` become `zh`; a script or region stays if it says more: `zh_TW`."""
    match = TAG.fullmatch(text.strip().lower())
    code = _short_codes().get(match[1], match[1]) if match else ""
    if not match or (code not in english().languages and _likely(code) == (None, None)):
        by_name = {name.lower(): str(tag) for tag, name in english().languages.items()}
        codes = [tag for tag in by_name.values() if len(tag) == 2]
        if text.lower() in by_name:
            raise IsomtError(f"unknown language '{text}'; did you mean '{by_name[text.lower()]}'?")
        raise IsomtError(unknown("language", text, codes))
    script, region = match[2] and match[2].title(), match[3] and match[3].upper()
    if script and script not in english().scripts:
        raise IsomtError(unknown("script", script, map(str, english().scripts)))
    if region and region not in english().territories:
        raise IsomtError(unknown("region", region, english().territories))
    parts = [
        code,
        script if script != _likely(code, region)[0] else None,
        region if region != _likely(code)[1] else None,
    ]
    return "_".join(filter(None, parts))


def sides_of_pair(text: str) -> tuple[str, str]:
    """As typed: `en-zh-CN` is `en` and `zh-CN`."""
    if is_one_language(text):
        return text, text
    tokens = text.strip().split("-")
    readings: dict[int, LanguagePair] = {}
    fault = f"'{text}' is not a language pair; write it as source-target, such as en-ru"
    for cut in range(1, len(tokens)):
        try:
            sides = ("-".join(tokens[:cut]), "-".join(tokens[cut:]))
            readings[cut] = LanguagePair(*map(canonical_language, sides))
        except IsomtError as error:
            fault = str(error) if len(tokens) == 2 else fault
    if len(readings) > 1:  # en-de-DE: by convention, languages are in lower case
        readings = {cut: pair for cut, pair in readings.items() if tokens[cut].islower()}
        fault = f"'{text}' can be read in two ways; join a region with an underscore: en-pt_PT"
    if len(readings) != 1:
        raise IsomtError(fault)
    ((cut, pair),) = readings.items()
    if pair.source == pair.target:
        raise IsomtError(f"'{text}' has the same language on both sides")
    return "-".join(tokens[:cut]), "-".join(tokens[cut:])


def canonical_pair(text: str) -> str:
    """`EN-RU` becomes `en-ru`, and `en-zh-CN` becomes `en-zh`."""
    return str(LanguagePair(*map(canonical_language, sides_of_pair(text))))


def english_name(tag: str) -> str:
    code = tag.split("_")[0]
    return str(english().languages.get(code, code))


def writing_system(tag: str) -> str | None:
    """The ISO 15924 code: the tag's own, or CLDR's guess."""
    code, *rest = tag.split("_")
    stated = [part for part in rest if len(part) == 4]
    return stated[0] if stated else _likely(code, rest[0] if rest else None)[0]


def describe(tag: str, scripts: list[str] | None = None) -> Language:
    code = tag.split("_")[0]
    names = {code, english_name(tag)}
    names.update(long for long, short in _short_codes().items() if short == code)
    with suppress(UnknownLocaleError):
        names.add(Locale(code).language_name or code)
    systems = scripts or list(filter(None, [writing_system(tag)]))
    unicode_scripts = [part for name in systems for part in _COMPOSITE_SCRIPTS.get(name, [name])]
    return Language(tag, code, sorted(name.lower() for name in names), unicode_scripts)


def canonical_script(text: str) -> str:
    """`cyrl` and `Cyrillic` become `Cyrl`."""
    by_name = {name.lower(): code for code, name in english().scripts.items()}
    code = by_name.get(text.lower(), text.title())
    if code not in english().scripts:
        raise IsomtError(unknown("script", text, english().scripts))
    return str(code)


def bleu_tokenizer(language: Language) -> str:
    if language.code in _SACREBLEU_TOKENIZERS:
        return _SACREBLEU_TOKENIZERS[language.code]
    return "char" if _SCRIPTS_WITHOUT_SPACES & set(language.scripts) else "13a"


def _codes_of_one_language(code: str) -> list[str]:
    """Its own first. CLDR takes `tl` and `tgl` for `fil`, and `cmn` for `zh`."""
    aliases = get_global("language_aliases")
    usual = aliases.get(code, code).split("_")[0]
    others = sorted(old for old, new in aliases.items() if new == usual and "_" not in old)
    return list(dict.fromkeys([code, usual, *others]))


def spellings(tag: str) -> list[str]:
    """As models name a language: the tag, then codes with its script (`cmn_Hant`), then without."""
    codes, system = _codes_of_one_language(tag.split("_")[0]), writing_system(tag)
    scripts = [system] if system else []
    if system in _NAMED_BY_ONE_SCRIPT:
        scripts.append(_NAMED_BY_ONE_SCRIPT[system])
    with_script = (f"{code}_{script}" for script in scripts for code in codes)
    return list(dict.fromkeys([tag, *with_script, *codes]))
