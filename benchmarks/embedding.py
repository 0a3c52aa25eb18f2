"""Step 6 in pairs a second, beside OpusFilter with the same text and encoder.

    OMP_NUM_THREADS=1 PYTHONPATH=workflow/scripts:tests \
        cache/envs/by-name/embed/bin/python benchmarks/embedding.py

Where PyTorch sees a GPU both use it, and the seconds are the clock's and not the CPU's.
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from laserembeddings.encoder import Encoder
from opusfilter.embeddings import SentenceEmbeddingFilter

from isomt.corpus.filtering import bilstm, laser
from isomt.corpus.filtering.fit_encoder import fit_encoder
from isomt.corpus.filtering.fitting_text import Fitting
from isomt.corpus.filtering.laser import laser_scorer
from isomt.corpus.filtering.similarity_store import LASER_FILES
from isomt.jobs.devices import use_full_float32
from isomt.storage.bitext import Pair
from opusfilter_peer import show, use_encoder
from processes import timed
from support.text import CORPORA, EN, RU
from synthetic_text import synthetic_pairs

PAIRS, BATCHES_ON_A_GPU, TOKENISERS_FOR_A_GPU = 5000, 4, 4
LASER_SHAPE = {"embed_dim": 320, "hidden_size": 512, "num_layers": 5}


def encoder_of_lasers_size(folder: Path) -> list[Path]:
    """Speed does not depend on the weights, so these are random."""
    texts = [CORPORA / f"multiparallel/train.{code}.xz" for code in ("en", "ru")]
    fit_encoder(texts, Fitting([EN, RU], 8, 0, 5000, 6000), folder, folder / "encoder")
    files = [folder / "encoder" / name for name in LASER_FILES]
    state = torch.load(files[2])
    shape = state["params"] | LASER_SHAPE
    torch.save(state | {"params": shape, "model": Encoder(**shape).state_dict()}, files[2])
    return files


def distinct_pairs(count: int) -> list[Pair]:
    return list(dict.fromkeys(synthetic_pairs("ru", 2 * count)))[:count]


def peer_for(files: list[Path]) -> SentenceEmbeddingFilter:
    use_encoder(files[0].parent)
    return SentenceEmbeddingFilter(languages=["en", "ru"])


def difference(theirs: list[list[float]], ours: np.ndarray) -> str:
    return f"largest difference {np.abs(np.ravel(theirs) - ours).max():.0e}"


def on_a_cpu(files: list[Path], count: int) -> None:
    pairs = distinct_pairs(count)

    def embed_as_we_do() -> np.ndarray:
        with laser_scorer(files, [EN, RU], "cpu", 1) as score:
            return next(score([pairs]))

    ours, our_time = timed(embed_as_we_do)
    theirs, their_time = timed(lambda: list(peer_for(files).score(pairs)))
    show("step 6, LASER's size", count, their_time, our_time, difference(theirs, ours))


def on_a_gpu(files: list[Path], count: int) -> None:
    """Each first scores a batch that is not timed, since the GPU takes seconds to start."""
    pairs = distinct_pairs((1 + BATCHES_ON_A_GPU) * count)
    first, *batches = (pairs[start : start + count] for start in range(0, len(pairs), count))
    use_full_float32()
    with laser_scorer(files, [EN, RU], "cuda", TOKENISERS_FOR_A_GPU) as score:
        next(score([first]))
        ours, our_time = timed(lambda: list(score(batches)), time.monotonic)
    peer = peer_for(files)
    list(peer.score(first[:100]))
    theirs, their_time = timed(lambda: list(peer.score(batches[0])), time.monotonic)
    name = f"step 6 on {torch.cuda.get_device_name()}"
    show(name, count, their_time, our_time / len(batches), difference(theirs, ours[0]))


def feeding(files: list[Path], count: int) -> None:
    """All but the LSTM, which is what a GPU waits for."""
    pairs = distinct_pairs(count)
    texts = [text for pair in pairs for text in zip(pair, ("en", "ru"), strict=True)]
    _, tokenizing = timed(lambda: [laser.subwords(files[0], files[1], text) for text in texts])
    no_lstm = patch.object(bilstm, "embeddings", lambda _, ids, __: torch.ones(len(ids), 1024))
    with no_lstm, laser_scorer(files, [EN, RU], "cpu", 1) as score:
        _, batching = timed(lambda: next(score([pairs])), time.process_time)
    rates = f"{count / tokenizing:,.0f} for each tokeniser's core\t{count / batching:,.0f} at most"
    print(f"step 6, feeding a GPU\t{rates}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=PAIRS, help="in a batch")
    count = parser.parse_args().pairs
    with tempfile.TemporaryDirectory() as folder:
        encoder = encoder_of_lasers_size(Path(folder))
        if torch.cuda.is_available():
            on_a_gpu(encoder, count)
        else:
            on_a_cpu(encoder, count)
            feeding(encoder, count)
