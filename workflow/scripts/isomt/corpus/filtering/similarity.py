"""Step 6: the cosine between the embeddings of a pair's two sides."""

import multiprocessing
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from isomt.corpus.filtering.similarity_store import LASER_FILES, encoder_files, similarities_entry
from isomt.devices import require_device, use_full_float32
from isomt.errors import IsomtError
from isomt.specs import Language
from isomt.storage import bitext
from isomt.storage.digests import text_digest
from isomt.storage.files import read_json, whole_file
from isomt.storage.store import build_once

Scorer = Callable[[list[bitext.Pair]], np.ndarray]

# Some ten thousand pairs at a time, so that the encoder's batches hold sentences of one length.
_BATCH_BYTES = 1 << 22
_BATCH_TOKENS = 12_000


@cache
def _subword_tools(codes: Path, vocabulary: Path, language: str) -> tuple[Any, Any]:
    from laserembeddings.preprocessing import BPE, Tokenizer

    return Tokenizer(language), BPE(str(codes), str(vocabulary))


def _subwords(codes: Path, vocabulary: Path, text: tuple[str, str]) -> str:
    sentence, language = text
    tokenizer, bpe = _subword_tools(codes, vocabulary, language)
    return str(bpe.encode_tokens(tokenizer.tokenize(sentence)))


@torch.inference_mode()
def _embed(encoder: Any, sentences: list[str], device: str) -> np.ndarray:
    """laserembeddings' BiLSTM on batches of one length, which need no packing and run faster."""
    network, tokens = encoder.encoder.eval(), list(map(encoder._tokenize, sentences))
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    embeddings = np.empty((len(sentences), network.output_units), np.float32)
    for length, alike in by_length.items():
        for rows in bitext.batched(alike, max(1, _BATCH_TOKENS // length)):
            batch = torch.stack([tokens[row] for row in rows], dim=1).to(device)
            embeddings[rows] = network.lstm(network.embed_tokens(batch))[0].amax(0).cpu().numpy()
    return embeddings


@contextmanager
def laser_scorer(
    files: list[Path], languages: list[Language], device: str, threads: int
) -> Iterator[Scorer]:
    """OpusFilter's own filter, fed by parallel tokenisers, without gradients or repeated work."""
    from laserembeddings import Laser
    from opusfilter.embeddings import SentenceEmbeddingFilter

    # Forked before the GPU is in use. One tokeniser is far too slow to feed it.
    with multiprocessing.get_context("fork").Pool(threads) as pool:
        require_device(device)
        # OpusFilter takes no paths.
        Laser.DEFAULT_BPE_CODES_FILE, Laser.DEFAULT_BPE_VOCAB_FILE, Laser.DEFAULT_ENCODER_FILE = (
            map(str, files)
        )
        codes = [language.code for language in languages]
        opus_filter = SentenceEmbeddingFilter(languages=codes, chunksize=_BATCH_BYTES)
        encoder = opus_filter.embedding_model.bpeSentenceEmbedding.encoder
        encoder.encoder.to(device)

        def embed_sentences(sentences: list[str], sentence_languages: list[str]) -> np.ndarray:
            texts = list(zip(sentences, sentence_languages, strict=True))
            position = {text: index for index, text in enumerate(dict.fromkeys(texts))}
            encoded = pool.map(partial(_subwords, files[0], files[1]), position)
            return _embed(encoder, encoded, device)[[position[text] for text in texts]]

        opus_filter.embedding_model.embed_sentences = embed_sentences
        yield lambda pairs: np.array([cosines[0] for cosines in opus_filter.score(pairs)])


@contextmanager
def sentence_transformer_scorer(folder: Path, device: str) -> Iterator[Scorer]:
    from sentence_transformers import SentenceTransformer

    for config in folder.glob("**/config.json"):
        if "rope_parameters" in read_json(config):  # which this env would silently ignore
            raise IsomtError(
                f"{config} was saved by transformers 5, and filter 6 has version 4. Use a copy or "
                "a revision that was saved by version 4."
            )
    require_device(device)
    model = SentenceTransformer(str(folder), device=device, local_files_only=True)

    def score(pairs: list[bitext.Pair]) -> np.ndarray:
        sources, targets = (
            model.encode(
                list(side), batch_size=128, normalize_embeddings=True, show_progress_bar=False
            )
            for side in zip(*pairs, strict=True)
        )
        return np.asarray(np.einsum("ij,ij->i", sources, targets))

    yield score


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
) -> None:
    """Score every pair of a shard. The encoder is LASER's three files, or a folder."""
    encoder = encoder_files(encoder)

    def embed(path: Path) -> None:
        use_full_float32()
        if len(encoder) == len(LASER_FILES):
            scorer = laser_scorer(encoder, languages, device, threads)
        else:
            scorer = sentence_transformer_scorer(encoder[0], device)
        with scorer as score, whole_file(path) as file:
            scores = [score(pairs) for pairs in _text_batches(shard)]
            np.save(file, np.concatenate([[], *scores]).astype(np.float32))

    # Without row numbers, which shift when a part gains a line.
    text = text_digest("\t".join(pair) for pairs in _text_batches(shard) for pair in pairs)
    build_once(similarities_entry(store, text, encoder, languages), output, embed)
