"""The text on which a filter's model is fitted, and that model's place in the store."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from isomt.specs import Language, canonical
from isomt.storage.digests import text_digest
from isomt.storage.store import entry
from isomt.text.cleaning import Tally, marked_fault, repair
from isomt.text.lines import TextFile


@dataclass(frozen=True)
class Fitting:
    languages: list[Language]
    dimension: int
    epochs: int
    max_sentences: int
    vocabulary: int = 0


def first_sentences(path: Path, fitting: Fitting) -> list[str]:
    """An unusable line is left empty, to keep the alignment."""
    lines = islice(TextFile(path, str(path)).lines(), fitting.max_sentences)
    return ["" if marked_fault(line) else repair(line, Tally()) for line in lines]


def fitted_entry(store: Path, kind: str, sentences: list[list[str]], fitting: Fitting) -> Path:
    codes = [language.code for language in fitting.languages]
    settings = canonical(fitting) | {"languages": codes}
    return entry(store, kind, [list(map(text_digest, sentences)), settings])
