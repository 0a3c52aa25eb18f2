"""Pairs a CPU second, ours beside OpusFilter's, with the same text, rules and models.

    make test-envs
    OMP_NUM_THREADS=1 POLARS_MAX_THREADS=1 PYTHONPATH=workflow/scripts:tests \
        cache/envs/by-name/embed/bin/python benchmarks/filtering.py
"""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from laserembeddings.encoder import Encoder
from opusfilter.embeddings import SentenceEmbeddingFilter

from isomt.corpus.filtering import bilstm, laser
from isomt.corpus.filtering.fit_encoder import fit_encoder
from isomt.corpus.filtering.laser import laser_scorer
from isomt.corpus.filtering.similarity_store import LASER_FILES
from isomt.corpus.preparing.vocabulary import train_length_model
from isomt.specs import Fitting, Language
from isomt.storage import bitext
from opusfilter_peer import run_pipeline, use_encoder, write_sides
from support.filtering import paper_rules, run_filters
from support.text import CORPORA, EN, RU, ZH, lid_176
from synthetic_text import synthetic_pairs

PAIRS, PAIRS_TO_EMBED = 100_000, 5000
LASER_SHAPE = {"embed_dim": 320, "hidden_size": 512, "num_layers": 5}


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """CPU seconds of this process and its children."""
    before = sum(os.times()[:4])
    return work(), sum(os.times()[:4]) - before


def show(name: str, pairs: int, theirs: float, ours: float, agreement: str) -> None:
    rates = f"OpusFilter {pairs / theirs:,.1f}\tisomt {pairs / ours:,.1f}"
    print(f"{name}\t{rates}\t{theirs / ours:.2f} times\t{agreement}", flush=True)


def steps_1_to_5(folder: Path, language: Language) -> None:
    pairs = list(synthetic_pairs(language.code, PAIRS))
    bitext.write_pairs(folder / "sample", pairs[:10_000])
    train_length_model([folder / "sample"], 16_000, folder, folder / "length.model")
    rules, models = paper_rules(EN, language), (folder / "length.model", lid_176())
    write_sides(folder / "peer", pairs)
    theirs, their_time = timed(lambda: run_pipeline(folder / "peer", rules, *models, None))
    # Ours also pays for compression, splitting, merging and the audit.
    ours, our_time = timed(lambda: run_filters(folder, [pairs], rules, models).kept)
    characters = np.mean([len(source) for source, _ in pairs])
    agreement = f"same {len(ours):,} kept: {ours == theirs}; {characters:.0f} characters a source"
    show(f"steps 1-5, en-{language.code}", PAIRS, their_time, our_time, agreement)


def step_6(folder: Path) -> None:
    """Speed does not depend on the weights, so these are random."""
    texts = [CORPORA / f"multiparallel/train.{code}.xz" for code in ("en", "ru")]
    fit_encoder(texts, Fitting([EN, RU], 8, 0, 5000, 6000), folder, folder / "encoder")
    files = [folder / "encoder" / name for name in LASER_FILES]
    state = torch.load(files[2])
    shape = state["params"] | LASER_SHAPE
    torch.save(state | {"params": shape, "model": Encoder(**shape).state_dict()}, files[2])
    pairs = list(dict.fromkeys(synthetic_pairs("ru", 2 * PAIRS_TO_EMBED)))[:PAIRS_TO_EMBED]

    def peer() -> list[list[float]]:
        use_encoder(folder / "encoder")
        return list(SentenceEmbeddingFilter(languages=["en", "ru"]).score(pairs))

    def own() -> np.ndarray:
        with laser_scorer(files, [EN, RU], "cpu", 1) as score:
            return next(score([pairs]))

    (ours, our_time), (theirs, their_time) = timed(own), timed(peer)
    agreement = f"largest difference {np.abs(np.ravel(theirs) - ours).max():.0e}"
    show("step 6, LASER's size", len(pairs), their_time, our_time, agreement)
    feeding(files, pairs)


def feeding(files: list[Path], pairs: list[bitext.Pair]) -> None:
    """All but the LSTM, which is what a GPU waits for."""
    texts = [text for pair in pairs for text in zip(pair, ("en", "ru"), strict=True)]
    _, tokenizing = timed(lambda: [laser.subwords(files[0], files[1], text) for text in texts])
    no_lstm = patch.object(bilstm, "embeddings", lambda _, ids, __: torch.ones(len(ids), 1024))
    with no_lstm, laser_scorer(files, [EN, RU], "cpu", 1) as score:
        started = time.process_time()
        next(score([pairs]))
        in_main_process = time.process_time() - started
    rates = f"{len(pairs) / tokenizing:,.0f} for each tokeniser's core"
    print(f"step 6, feeding a GPU\t{rates}\t{len(pairs) / in_main_process:,.0f} at most")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for target in (RU, ZH):
            steps_1_to_5(Path(name), target)
        step_6(Path(name))
