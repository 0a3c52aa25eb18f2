"""Step 6: the cosine between the embeddings of a pair's two sides."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from isomt.corpus.filtering.half_precision import Arithmetic
from isomt.corpus.filtering.laser import Scorer, laser_scorer
from isomt.corpus.filtering.similarity_store import LASER_FILES, encoder_files, similarities_entry
from isomt.errors import IsomtError
from isomt.jobs.devices import require_device, use_full_float32
from isomt.specs import Language
from isomt.storage import bitext
from isomt.storage.digests import text_digest
from isomt.storage.files import read_json, whole_file
from isomt.storage.store import build_once

# Some ten thousand pairs at a time, so that the encoder's batches hold sentences of like length.
_BATCH_BYTES = 1 << 22


@contextmanager
def sentence_transformer_scorer(folder: Path, arithmetic: Arithmetic) -> Iterator[Scorer]:
    from sentence_transformers import SentenceTransformer

    for config in folder.glob("**/config.json"):
        if "rope_parameters" in read_json(config):  # which this env would silently ignore
            raise IsomtError(
                f"{config} was saved by transformers 5, but the similarity filter runs with "
                "transformers 4, which would misread it. Use a copy or a revision of the model "
                "that was saved by version 4."
            )
    require_device(arithmetic.device)
    model = SentenceTransformer(str(folder), device=arithmetic.device, local_files_only=True)

    def score(pairs: list[bitext.Pair]) -> np.ndarray:
        sources, targets = (
            model.encode(
                list(side), batch_size=128, normalize_embeddings=True, show_progress_bar=False
            )
            for side in zip(*pairs, strict=True)
        )
        return np.asarray(np.einsum("ij,ij->i", sources, targets))

    yield partial(map, partial(arithmetic.cosines, score))


def _text_batches(shard: Path) -> Iterator[list[bitext.Pair]]:
    for lines in bitext.line_batches(shard, _BATCH_BYTES):
        _, sources, targets = bitext.columns(lines, width=3)
        yield list(zip(sources, targets, strict=True))


def score_shard(
    shard: Path,
    encoder: list[Path],
    languages: list[Language],
    store: Path,
    output: Path,
    device: str = "cpu",
    threads: int = 1,
    precision: str = "fp32",
    min_similarity: float = 0.5,
) -> None:
    """Score every pair of a shard. The encoder is LASER's three files, or a folder."""
    encoder = encoder_files(encoder)

    def embed(path: Path) -> None:
        use_full_float32()
        arithmetic = Arithmetic(device, precision, min_similarity)
        if len(encoder) == len(LASER_FILES):
            scorer = laser_scorer(encoder, languages, arithmetic, threads)
        else:
            scorer = sentence_transformer_scorer(encoder[0], arithmetic)
        with scorer as score, whole_file(path) as file:
            scores = list(score(_text_batches(shard)))
            np.save(file, np.concatenate([[], *scores]).astype(np.float32))

    # Without row numbers, which shift when a part gains a line.
    text = text_digest("\t".join(pair) for pairs in _text_batches(shard) for pair in pairs)
    build_once(similarities_entry(store, text, encoder, languages), output, embed, is_cheap=False)
