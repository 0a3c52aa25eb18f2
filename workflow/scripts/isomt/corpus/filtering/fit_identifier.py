"""A small language identifier for step 5: a fastText classifier on character n-grams."""

import tempfile
from pathlib import Path

import fasttext
import numpy as np

from isomt.corpus.filtering.fitting_text import Fitting, first_sentences, fitted_entry
from isomt.corpus.sampling import priorities
from isomt.storage.files import copy
from isomt.storage.store import build_once


def fit_identifier(texts: list[Path], fitting: Fitting, store: Path, output: Path) -> None:
    sentences = [first_sentences(path, fitting) for path in texts]

    def fit(result: Path) -> None:
        examples = [
            f"__label__{language.code} {line.replace('__label__', '')}\n"
            for language, lines in zip(fitting.languages, sentences, strict=True)
            for line in filter(None, lines)
        ]
        order = np.argsort(priorities(np.arange(len(examples)), 0))
        with tempfile.TemporaryDirectory() as folder:
            shuffled, model = Path(folder, "examples"), Path(folder, "model")
            shuffled.write_text("".join(examples[index] for index in order), encoding="utf-8")
            fasttext.train_supervised(
                str(shuffled),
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
            copy(model, result)

    build_once(fitted_entry(store, "identifiers", sentences, fitting), output, fit)
