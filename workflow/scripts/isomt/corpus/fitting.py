"""Fitting the language identifier on a user's own text, and the text for both fitted models."""

import tempfile
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import numpy as np

from isomt.corpus.lines import INVALID, TOO_LONG, Tally, read_lines, repair
from isomt.corpus.sampling import priorities
from isomt.files import text_digest
from isomt.specs import Fitting
from isomt.store import build_once, entry


def fitting_text(texts: list[Path], fitting: Fitting) -> list[list[str]]:
    """The first lines of each language. An unusable line is left empty, to keep the alignment."""
    return [
        ["" if INVALID in line or TOO_LONG in line else repair(line, Tally()) for line in lines]
        for lines in (islice(read_lines(path), fitting.max_sentences) for path in texts)
    ]


def fitted_entry(store: Path, kind: str, sentences: list[list[str]], fitting: Fitting) -> Path:
    codes = [language.code for language in fitting.languages]
    return entry(
        store, kind, [[*map(text_digest, sentences)], asdict(fitting) | {"languages": codes}]
    )


def fit_identifier(texts: list[Path], fitting: Fitting, store: Path, output: Path) -> None:
    """Fit a fastText classifier on character n-grams."""
    import fasttext

    sentences = fitting_text(texts, fitting)

    def fit(model: Path) -> None:
        examples = [
            f"__label__{language.code} {line.replace('__label__', '')}\n"
            for language, lines in zip(fitting.languages, sentences, strict=True)
            for line in filter(None, lines)
        ]
        order = np.argsort(priorities(np.arange(len(examples)), 0))
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=model.parent) as file:
            file.writelines(examples[index] for index in order)
            file.flush()
            fasttext.train_supervised(
                file.name,
                dim=fitting.dimension,
                epoch=fitting.epochs,
                lr=0.5,
                minn=1,
                maxn=4,
                minCount=3,
                bucket=200_000,
                thread=1,  # with more, no two fits are alike
                verbose=0,
            ).save_model(str(model))

    build_once(fitted_entry(store, "identifiers", sentences, fitting), output, fit)
