"""A small sentence encoder in LASER's format, fitted to bring translations together."""

import io
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from laserembeddings.encoder import Encoder
from laserembeddings.preprocessing import BPE
from subword_nmt.learn_bpe import learn_bpe
from torch.nn.functional import cross_entropy, normalize

from isomt.corpus.filtering import bilstm
from isomt.corpus.filtering.fitting_text import Fitting, first_sentences, fitted_entry
from isomt.corpus.filtering.laser import tokenizer_of
from isomt.corpus.filtering.similarity_store import LASER_FILES
from isomt.errors import IsomtError
from isomt.storage.files import whole_file, whole_folder, write_text
from isomt.storage.store import build_once

_SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
_PAD, _EOS = 1, 2
_BATCH, _BATCHES_BY_LENGTH = 128, 3
_LONGEST = 48
# A soft contrast leaves room between translations and the rest at LASER's threshold of 0.5.
_TEMPERATURE = 0.15


def _learn_subwords(sentences: list[list[str]], fitting: Fitting, folder: Path) -> list[list[str]]:
    codes_file, vocabulary_file, _ = (folder / name for name in LASER_FILES)
    tokenized = [
        list(map(tokenizer_of(language.code).tokenize, lines))
        for language, lines in zip(fitting.languages, sentences, strict=True)
    ]
    codes = io.StringIO()
    learn_bpe(io.StringIO("\n".join(chain.from_iterable(tokenized))), codes, fitting.vocabulary)
    merges = codes.getvalue().split("\n")[1:-1]
    write_text(codes_file, "".join(f"{merge} 1\n" for merge in merges))
    vocabulary_file.touch()  # while it is empty, no subword is refused
    bpe = BPE(str(codes_file), str(vocabulary_file))
    encoded = [list(map(bpe.encode_tokens, lines)) for lines in tokenized]
    counts = Counter(token for line in chain.from_iterable(encoded) for token in line.split())
    listed = "".join(f"{token} {count}\n" for token, count in counts.most_common())
    write_text(vocabulary_file, listed)
    return encoded


def _embed(encoder: Any, sentences: list[list[int]]) -> torch.Tensor:
    """The shorter sentences apart, so that they are not padded to the longest."""
    lengths, order = torch.tensor([len(ids) for ids in sentences]).sort(stable=True)
    embeddings = []
    for rows, of_language in zip(
        order.chunk(_BATCHES_BY_LENGTH), lengths.chunk(_BATCHES_BY_LENGTH), strict=True
    ):
        width = int(of_language[-1])
        padded = [sentences[row] + [_PAD] * (width - len(sentences[row])) for row in rows.tolist()]
        embeddings.append(bilstm.embeddings(encoder, torch.tensor(padded), of_language))
    return normalize(torch.cat(embeddings)[order.argsort()], dim=1)


def _contrast(encoder: Any, languages: list[list[list[int]]], epochs: int) -> None:
    """Each sentence must pick its translation out of a batch, in a random other language."""
    random = np.random.RandomState(0)
    translations = enumerate(zip(*languages, strict=True))
    rows = [row for row, sentences in translations if min(map(len, sentences)) > 1]
    optimizer = torch.optim.Adam(encoder.parameters(), lr=0.01, fused=True)
    for _ in range(epochs * (len(languages) - 1)):
        shuffled = random.permutation(rows)
        for batch in np.array_split(shuffled, max(1, len(rows) // _BATCH)):
            first, second = (
                _embed(encoder, [languages[language][row] for row in batch])
                for language in random.choice(len(languages), 2, replace=False)
            )
            logits, truth = first @ second.T / _TEMPERATURE, torch.arange(len(batch))
            loss = cross_entropy(logits, truth) + cross_entropy(logits.T, truth)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()


def _fit(sentences: list[list[str]], fitting: Fitting, folder: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)  # the same weights on any allocation
    encoded = _learn_subwords(sentences, fitting, folder)
    tokens = {token for line in chain.from_iterable(encoded) for token in line.split()}
    listed = [*_SPECIALS, *sorted(tokens - set(_SPECIALS))]
    dictionary = {token: index for index, token in enumerate(listed)}

    def ids_of(line: str) -> list[int]:
        return [*(dictionary[token] for token in line.split()[:_LONGEST]), _EOS]

    shape = {
        "num_embeddings": len(dictionary),
        "padding_idx": _PAD,
        "embed_dim": fitting.dimension,
        "hidden_size": fitting.dimension,
        "bidirectional": True,
    }
    encoder = Encoder(**shape)
    _contrast(encoder, [list(map(ids_of, lines)) for lines in encoded], fitting.epochs)
    with whole_file(folder / LASER_FILES[2]) as file:
        torch.save({"params": shape, "model": encoder.state_dict(), "dictionary": dictionary}, file)


def fit_encoder(texts: list[Path], fitting: Fitting, store: Path, output: Path) -> None:
    """Fit BPE codes and a BiLSTM on line-aligned text, as the three files of LASER's format."""
    sentences = [first_sentences(path, fitting) for path in texts]
    if len(set(map(len, sentences))) > 1:
        counts = zip(texts, map(len, sentences), strict=True)
        listed = ", ".join(f"{path} {count}" for path, count in counts)
        raise IsomtError(f"Fitting an encoder needs line-aligned files; these differ: {listed}.")

    def fit(result: Path) -> None:
        with whole_folder(result) as folder:
            _fit(sentences, fitting, folder)

    build_once(fitted_entry(store, "encoders", sentences, fitting), output, fit)
