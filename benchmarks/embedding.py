"""Step 6 in pairs a second, beside OpusFilter with the same text and encoder.

    OMP_NUM_THREADS=1 PYTHONPATH=workflow/scripts:tests \
        cache/envs/by-name/embed/bin/python benchmarks/embedding.py

Where PyTorch sees a GPU both use it. The seconds are the clock's.
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from boltons.iterutils import chunked
from laserembeddings.encoder import Encoder
from opusfilter.embeddings import SentenceEmbeddingFilter

from isomt.corpus.filtering import bilstm, laser
from isomt.corpus.filtering.fit_encoder import fit_encoder
from isomt.corpus.filtering.fitting_text import Fitting
from isomt.corpus.filtering.half_precision import Arithmetic
from isomt.corpus.filtering.laser import laser_scorer
from isomt.corpus.filtering.similarity_store import LASER_FILES
from isomt.jobs.devices import use_full_float32
from isomt.storage.bitext import Pair
from opusfilter_peer import show, use_encoder
from processes import timed
from support.text import CORPORA, EN, RU
from synthetic_text import synthetic_pairs

PAIRS = 5000 if torch.cuda.is_available() else 1000
BATCHES_ON_A_GPU, TOKENISERS_FOR_A_GPU = 4, 4
_GAIN, _THRESHOLD_QUANTILE, _TO_WARM_UP = 6, 0.1, 30
LASER_SHAPE = {"embed_dim": 320, "hidden_size": 512, "num_layers": 5}


def encoder_of_lasers_size(folder: Path) -> list[Path]:
    """Its weights are random, and large enough that the cosines differ from pair to pair."""
    texts = [CORPORA / f"multiparallel/train.{code}.xz" for code in ("en", "ru")]
    fit_encoder(texts, Fitting([EN, RU], 8, 0, 5000, 6000), folder, folder / "encoder")
    files = [folder / "encoder" / name for name in LASER_FILES]
    state = torch.load(files[2])
    shape = state["params"] | LASER_SHAPE
    torch.manual_seed(0)
    weights = Encoder(**shape).state_dict()
    scaled = {
        name: _GAIN * value if "weight_ih" in name else value for name, value in weights.items()
    }
    torch.save(state | {"params": shape, "model": scaled}, files[2])
    return files


def distinct_pairs(count: int) -> list[Pair]:
    return list(dict.fromkeys(synthetic_pairs("ru", 2 * count)))[:count]


def peer_for(files: list[Path]) -> SentenceEmbeddingFilter:
    use_encoder(files[0].parent)
    return SentenceEmbeddingFilter(languages=["en", "ru"])


def agreement(theirs: np.ndarray, ours: np.ndarray, threshold: float) -> str:
    same = np.mean((theirs >= threshold) == (ours >= threshold))
    return f"largest difference {np.abs(theirs - ours).max():.0e}, {same:.1%} of decisions the same"


def compare(files: list[Path], count: int, device: str) -> None:
    """Each first scores a few pairs that are not timed, since a GPU takes seconds to start."""
    on_gpu = device == "cuda"
    rounds = BATCHES_ON_A_GPU if on_gpu else 1
    pairs = distinct_pairs(_TO_WARM_UP + rounds * count)
    first, batches = pairs[:_TO_WARM_UP], chunked(pairs[_TO_WARM_UP:], count)
    use_full_float32()
    with laser_scorer(files, [EN, RU], Arithmetic(device), 1) as score:
        threshold = float(np.quantile(next(score([first])), _THRESHOLD_QUANTILE))
    arithmetic = Arithmetic(device, "mixed", threshold)
    with laser_scorer(files, [EN, RU], arithmetic, TOKENISERS_FOR_A_GPU if on_gpu else 1) as score:
        next(score([first]))
        ours, our_time = timed(lambda: list(score(batches)), time.monotonic)
    peer = peer_for(files)
    list(peer.score(first[:8]))
    theirs, their_time = timed(lambda: np.ravel(list(peer.score(batches[0]))), time.monotonic)
    name = f"step 6 on {torch.cuda.get_device_name() if on_gpu else 'a CPU'}"
    show(name, count, their_time, our_time / rounds, agreement(theirs, ours[0], threshold))


def feeding(files: list[Path], count: int) -> None:
    """All but the LSTM, which is what a GPU waits for."""
    pairs = distinct_pairs(count)
    texts = [text for pair in pairs for text in zip(pair, ("en", "ru"), strict=True)]
    _, tokenizing = timed(lambda: [laser.subwords(files[0], files[1], text) for text in texts])
    no_lstm = patch.object(bilstm, "embeddings", lambda _, ids, __: torch.ones(len(ids), 1024))
    with no_lstm, laser_scorer(files, [EN, RU], Arithmetic(), 1) as score:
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
            compare(encoder, count, "cuda")
        else:
            compare(encoder, count, "cpu")
            feeding(encoder, count)
