"""Language tags and pairs, as a config and the results spell them."""

import re
from dataclasses import dataclass

from isomt.errors import IsomtError, unknown
from isomt.specs import Language, is_one_language, source_of, target_of
from isomt.text.cldr import (
    codes_of_language,
    english,
    is_language,
    likely,
    short_code,
    usual_code,
    usual_region,
)
from isomt.text.scripts import canonical_script, unicode_scripts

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


def canonical_language(text: str) -> str:
    """`ZH-cn` and `zho` become `zh`; a script or region stays if it says more: `zh_TW`."""
    match = TAG.fullmatch(text.strip().lower())
    code = short_code(match[1]) if match else ""
    if not match or not is_language(code):
        by_name = {name.lower(): str(tag) for tag, name in english().languages.items()}
        codes = [tag for tag in by_name.values() if len(tag) == 2]
        if text.lower() in by_name:
            raise IsomtError(f"unknown language '{text}'; did you mean '{by_name[text.lower()]}'?")
        raise IsomtError(unknown("language", text, codes))
    script = match[2] and canonical_script(match[2].title())
    region = match[3] and usual_region(match[3].upper())
    if region and region not in english().territories:
        raise IsomtError(unknown("region", region, english().territories))
    parts = [
        code,
        script if script != likely(code, region)[0] else None,
        region if region != likely(code)[1] else None,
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
    return str(english().languages.get(code) or english().languages.get(usual_code(code), code))


def name_of_variety(tag: str, as_typed: str | None = None) -> str:
    """For a prompt: `Traditional Chinese (Taiwan)`, `Brazilian Portuguese`, `Serbian (Latin)`."""
    names, (code, *parts) = english().languages, tag.split("_")
    if name := names.get(as_typed or tag):
        return str(name)
    script = writing_system(tag)
    is_unusual = script != writing_system(code)
    name = names.get(f"{code}_{script}") if is_unusual else None
    details = [english().scripts.get(script, script)] if is_unusual and not name else []
    details += [english().territories[part] for part in parts if len(part) != 4]
    return (name or english_name(tag)) + f" ({', '.join(details)})" * bool(details)


def writing_system(tag: str) -> str | None:
    """The ISO 15924 code: the tag's own, or CLDR's guess."""
    code, *rest = tag.split("_")
    stated = [part for part in rest if len(part) == 4]
    return stated[0] if stated else likely(code, rest[0] if rest else None)[0]


def describe(tag: str, scripts: list[str] | None = None) -> Language:
    systems = scripts or filter(None, [writing_system(tag)])
    in_unicode = [script for system in systems for script in unicode_scripts(system)]
    return Language(tag, tag.split("_")[0], in_unicode)


def bleu_tokenizer(language: Language) -> str:
    if language.code in _SACREBLEU_TOKENIZERS:
        return _SACREBLEU_TOKENIZERS[language.code]
    return "char" if _SCRIPTS_WITHOUT_SPACES & set(language.scripts) else "13a"


def spellings(tag: str) -> list[str]:
    """As models name a language: the tag, then codes with its script (`cmn_Hant`), then without."""
    codes, system = codes_of_language(tag.split("_")[0]), writing_system(tag)
    scripts = [system] if system else []
    if system in _NAMED_BY_ONE_SCRIPT:
        scripts.append(_NAMED_BY_ONE_SCRIPT[system])
    with_script = (f"{code}_{script}" for script in scripts for code in codes)
    return list(dict.fromkeys([tag, *with_script, *codes]))
