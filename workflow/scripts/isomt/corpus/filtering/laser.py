"""OpusFilter's LASER filter, fed by parallel tokenisers, without gradients or repeated work."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from isomt.corpus.filtering import bilstm
from isomt.corpus.filtering.half_precision import Arithmetic
from isomt.jobs.devices import require_device
from isomt.specs import Language
from isomt.storage.bitext import Pair

Scorer = Callable[[Iterable[list[Pair]]], Iterator[np.ndarray]]
Text = tuple[str, str]  # a sentence, and its language

_BATCH_TOKENS = {"cpu": 12_000, "cuda": 48_000}
_NARROWEST_IN_HALF = 256  # a narrower LSTM gains nothing
_FEWEST_ROWS = 48  # with fewer, a step waits for its weights
_LEAST_FILLED = 0.93  # in a batch of more, the shortest sentence over the longest


def tokenizer_of(language: str) -> Any:
    """laserembeddings' own. At each full stop, its Moses would build a set of all letters."""
    from laserembeddings.preprocessing import Tokenizer

    tokenizer = Tokenizer(language)
    moses = tokenizer.tokenizer
    letters = frozenset(moses.IsAlpha)
    moses.islower = frozenset(moses.IsLower).issuperset
    moses.isanyalpha = lambda text: not letters.isdisjoint(text)
    return tokenizer


@cache
def _tools(codes: Path, vocabulary: Path, language: str) -> tuple[Any, Any]:
    from laserembeddings.preprocessing import BPE

    return tokenizer_of(language), BPE(str(codes), str(vocabulary))


def subwords(codes: Path, vocabulary: Path, text: Text) -> str:
    sentence, language = text
    tokenizer, bpe = _tools(codes, vocabulary, language)
    return str(bpe.encode_tokens(tokenizer.tokenize(sentence)))


def id_batches(encoder: Any, sentences: list[str], tokens: int) -> Iterator[tuple[Any, Any, Any]]:
    """The rows, ids and lengths of sentences of like length."""
    look_up, unknown, end = encoder.dictionary.get, encoder.unk_index, encoder.eos_index
    ids = [[*(look_up(word, unknown) for word in sentence.split()), end] for sentence in sentences]
    lengths = np.array([len(row) for row in ids])
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        longest = int(lengths[order[0]])
        alike = max(_FEWEST_ROWS, int((lengths[order] >= _LEAST_FILLED * longest).sum()))
        rows, order = np.split(order, [min(alike, max(1, tokens // longest))])
        padded = np.full((len(rows), longest), encoder.pad_index)
        is_real = np.arange(longest) < lengths[rows, None]
        padded[is_real] = list(chain.from_iterable(ids[row] for row in rows))
        yield rows, torch.from_numpy(padded), torch.from_numpy(lengths[rows])


@torch.inference_mode()
def _embed(encoder: Any, sentences: list[str], device: str) -> np.ndarray:
    network, order, embedded = encoder.encoder.eval(), [], []
    for rows, ids, lengths in id_batches(encoder, sentences, _BATCH_TOKENS[device]):
        embedded.append(bilstm.embeddings(network, ids.to(device), lengths))
        order.append(rows)
    return np.asarray(torch.cat(embedded).float().cpu().numpy()[np.concatenate(order).argsort()])


@contextmanager
def laser_scorer(
    files: list[Path], languages: list[Language], arithmetic: Arithmetic, threads: int
) -> Iterator[Scorer]:
    from laserembeddings import Laser
    from opusfilter.embeddings import SentenceEmbeddingFilter

    codes, device = [language.code for language in languages], arithmetic.device
    # Forked before the GPU is in use. One tokeniser is far too slow to feed it.
    with multiprocessing.get_context("fork").Pool(threads) as pool:
        require_device(device)
        # OpusFilter takes no paths.
        Laser.DEFAULT_BPE_CODES_FILE, Laser.DEFAULT_BPE_VOCAB_FILE, Laser.DEFAULT_ENCODER_FILE = (
            map(str, files)
        )
        opus_filter = SentenceEmbeddingFilter(languages=codes)
        encoder = opus_filter.embedding_model.bpeSentenceEmbedding.encoder
        encoder.encoder.to(device)
        if encoder.encoder.hidden_size < _NARROWEST_IN_HALF:
            arithmetic = replace(arithmetic, precision="fp32")

        def texts_in(pairs: list[Pair]) -> list[Text]:
            return list(
                dict.fromkeys(text for pair in pairs for text in zip(pair, codes, strict=True))
            )

        def tokenizing(pairs: list[Pair]) -> tuple[list[Pair], list[Text], Any]:
            texts = texts_in(pairs)
            return pairs, texts, pool.map_async(partial(subwords, files[0], files[1]), texts)

        def cosines(tokenized: dict[Text, str], pairs: list[Pair]) -> np.ndarray:
            texts = texts_in(pairs)
            vectors = _embed(encoder, [tokenized[text] for text in texts], device)
            embedded = dict(zip(texts, vectors, strict=True))
            opus_filter.embedding_model.embed_sentences = partial(_look_up, embedded)
            return np.array([of_pair[0] for of_pair in opus_filter.score(pairs)])

        def score(batches: Iterable[list[Pair]]) -> Iterator[np.ndarray]:
            # The next batch is tokenised while this one is embedded.
            for (pairs, texts, encoded), _ in pairwise(map(tokenizing, chain(batches, [[]]))):
                tokenized = dict(zip(texts, encoded.get(), strict=True))
                yield arithmetic.cosines(partial(cosines, tokenized), pairs)

        yield score


def _look_up(embedded: dict[Any, np.ndarray], sentences: list[str], codes: list[str]) -> np.ndarray:
    return np.stack([embedded[text] for text in zip(sentences, codes, strict=True)])
