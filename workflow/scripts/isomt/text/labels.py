"""What a cell such as `pt-BR`, `German` or `en->de` says of a row's languages."""

import re

from isomt.specs import Language
from isomt.text.column_names import column_name
from isomt.text.varieties import Variety

LONGEST_LABEL = 40
_BETWEEN_LANGUAGES = re.compile(r" *(?:[-=]+>|[-_/>→–2]|(?<= )to(?= )) *| +")


def language_in(label: str, languages: list[Language]) -> Variety | None:
    if len(label) > LONGEST_LABEL:
        return None
    name = column_name(label, languages)
    return name.language if name.language and not name.others else Variety.stated_by(label)


def _halves(label: str) -> list[tuple[str, str]]:
    """Each way to cut the label in two, the likeliest first."""
    if len(label) == 4 and label.isalpha():  # as `ende`
        return [(label[:2], label[2:])]
    cuts = _BETWEEN_LANGUAGES.finditer(label)
    halves = [(label[: cut.start()], label[cut.end() :]) for cut in cuts]
    # `pt-br-en` is cut where both tags are whole, and `en-de-DE` where a lower-case code begins.
    return sorted(halves, key=lambda two: (not all(map(Variety.of, two)), two[1][:2].isupper()))


def pair_in(label: str, languages: list[Language]) -> tuple[Variety, Variety] | None:
    """The source and the target of `en-de_DE`, `ende`, `en2de` or `English to German`."""
    if len(label) > LONGEST_LABEL or (label.isalpha() and language_in(label, languages)):
        return None
    for first, second in _halves(label):
        source, target = language_in(first, languages), language_in(second, languages)
        if source and target and source != target:
            return source, target
    return None
