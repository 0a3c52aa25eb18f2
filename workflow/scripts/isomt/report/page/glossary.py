"""The glossary, and links from a page's sentences to its terms."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import tomllib
from markupsafe import Markup, escape


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    linked: str = ""

    @property
    def anchor(self) -> str:
        return "term-" + re.sub(r"\W+", "-", self.name.lower())


@cache
def glossary() -> dict[str, list[Term]]:
    """By the headings of its parts."""
    parts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        heading: [Term(**term | {"meaning": " ".join(term["meaning"].split())}) for term in terms]
        for heading, terms in parts.items()
    }


def with_links(text: str) -> Markup:
    """As HTML, with the first use of each term linked."""
    terms = [term for part in glossary().values() for term in part if term.linked]
    any_term = "|".join(f"({term.linked})" for term in terms)
    html, end, linked = Markup(), 0, set()
    for match in re.finditer(rf"(?<![\w/.-])(?:{any_term})(?![\w/-]|\.\w)", text):
        if (term := terms[(match.lastindex or 1) - 1]) not in linked:
            link = Markup('<a class="term" href="#{}">{}</a>').format(term.anchor, match[0])
            html, end = html + escape(text[end : match.start()]) + link, match.end()
            linked.add(term)
    return html + escape(text[end:])
