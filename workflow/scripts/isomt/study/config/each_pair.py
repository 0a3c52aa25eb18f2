"""Filling in `{source}` and `{target}`, with the spelling that the user's files have."""

import re
from itertools import product
from os.path import expanduser, isfile
from typing import Any

from boltons.iterutils import remap, research

from isomt.text.languages import LanguagePair
from isomt.text.varieties import Variety

_PLACES = ("{source}", "{target}")


def _fill(text: str, spellings: tuple[str, ...]) -> str:
    return text.replace(_PLACES[0], spellings[0]).replace(_PLACES[1], spellings[1])


def _spellings(tag: str, typed: str) -> list[str]:
    forms = (typed, str(Variety.of(typed)), typed.lower())
    joined = (re.sub("[-_]", mark, form) for form in forms for mark in "-_")
    return list(dict.fromkeys([typed, *joined, tag]))


def _chosen(texts: list[str], pair: LanguagePair, typed: tuple[str, str]) -> tuple[str, ...]:
    """The first under which a file exists. One holds for all parts, so that varieties never mix."""
    sides = list(zip(pair.languages, typed, strict=True))

    def finds_files(spellings: tuple[str, ...]) -> list[bool]:
        found = [text for text in texts if isfile(expanduser(_fill(text, spellings)))]  # noqa: PTH111, PTH113
        return [any(place in text for text in found) for place in _PLACES]

    best = max(product(*(_spellings(*side) for side in sides)), key=finds_files)
    # An address or a member of an archive cannot be looked for. `pt-BR` says more than `pt`.
    return tuple(
        spelling if is_found else tag if Variety.of(as_typed) == Variety.of(tag) else as_typed
        for spelling, is_found, (tag, as_typed) in zip(best, finds_files(best), sides, strict=True)
    )


def filled(template: dict[str, Any], pair: LanguagePair, typed: tuple[str, str]) -> Any:
    texts = [text for _, text in research(template, lambda _, __, value: isinstance(value, str))]
    spellings = _chosen(texts, pair, typed)
    return remap(
        template,
        lambda _, key, value: (key, _fill(value, spellings) if isinstance(value, str) else value),
    )
