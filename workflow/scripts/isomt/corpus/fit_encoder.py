"""A small sentence encoder in LASER's format, fitted to bring translations together."""

import io
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from laserembeddings.encoder import Encoder
from laserembeddings.preprocessing import BPE, Tokenizer
from subword_nmt.learn_bpe import learn_bpe
from torch.nn.functional import cross_entropy, normalize

from isomt.corpus.fitting import fitted_entry, fitting_text
from isomt.corpus.similarity_store import LASER_FILES
from isomt.errors import IsomtError
from isomt.specs import Fitting
from isomt.store import build_once

_SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
_PAD, _EOS = 1, 2
_BATCH = 128
_LONGEST = 48
# A soft contrast leaves room between translations and the rest at LASER's threshold of 0.5.
_TEMPERATURE = 0.15


def _learn_subwords(sentences: list[list[str]], fitting: Fitting, folder: Path) -> list[list[str]]:
    codes_file, vocabulary_file, _ = (folder / name for name in LASER_FILES)
    tokenized = [
        list(map(Tokenizer(language.code).tokenize, lines))
        for language, lines in zip(fitting.languages, sentences, strict=True)
    ]
    codes = io.StringIO()
    learn_bpe(io.StringIO("\n".join(chain.from_iterable(tokenized))), codes, fitting.vocabulary)
    merges = codes.getvalue().split("\n")[1:-1]
    codes_file.write_text("".join(f"{merge} 1\n" for merge in merges), encoding="utf-8")
    vocabulary_file.touch()  # while it is empty, no subword is refused
    bpe = BPE(str(codes_file), str(vocabulary_file))
    encoded = [list(map(bpe.encode_tokens, lines)) for lines in tokenized]
    counts = Counter(token for line in chain.from_iterable(encoded) for token in line.split())
    listed = "".join(f"{token} {count}\n" for token, count in counts.most_common())
    vocabulary_file.write_text(listed, encoding="utf-8")
    return encoded


def _embed(encoder: Any, sentences: list[list[int]]) -> torch.Tensor:
    lengths, order = torch.tensor([len(ids) for ids in sentences]).sort(
        descending=True, stable=True
    )
    width = int(lengths[0])
    padded = [[_PAD] * (width - len(sentences[i])) + sentences[i] for i in order.tolist()]
    embeddings = encoder(torch.tensor(padded), lengths)["sentemb"]
    return normalize(embeddings[order.argsort()], dim=1)


def _contrast(encoder: Any, languages: list[list[list[int]]], epochs: int) -> None:
    """Each sentence must pick its translation out of a batch, in a random other language."""
    random = np.random.RandomState(0)
    rows = [row for row in range(len(languages[0])) if all(len(ids[row]) > 1 for ids in languages)]
    optimizer = torch.optim.Adam(encoder.parameters(), lr=0.01)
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


def fit_encoder(texts: list[Path], fitting: Fitting, store: Path, output: Path) -> None:
    """Fit BPE codes and a BiLSTM on line-aligned text, as the three files of LASER's format."""
    sentences = fitting_text(texts, fitting)
    if len(set(map(len, sentences))) > 1:
        counts = ", ".join(f"{path} {len(it)}" for path, it in zip(texts, sentences, strict=True))
        raise IsomtError(f"Fitting an encoder needs line-aligned files; these differ: {counts}.")

    def fit(folder: Path) -> None:
        folder.mkdir()
        torch.manual_seed(0)
        torch.set_num_threads(1)  # the same weights on any allocation
        encoded = _learn_subwords(sentences, fitting, folder)
        tokens = {token for line in chain.from_iterable(encoded) for token in line.split()}
        listed = [*_SPECIALS, *sorted(tokens - set(_SPECIALS))]
        dictionary = {token: index for index, token in enumerate(listed)}
        shape = {
            "num_embeddings": len(dictionary),
            "padding_idx": _PAD,
            "embed_dim": fitting.dimension,
            "hidden_size": fitting.dimension,
            "bidirectional": True,
        }
        encoder = Encoder(**shape)
        ids = [
            [[*(dictionary[token] for token in line.split()[:_LONGEST]), _EOS] for line in lines]
            for lines in encoded
        ]
        _contrast(encoder, ids, fitting.epochs)
        state = {"params": shape, "model": encoder.state_dict(), "dictionary": dictionary}
        torch.save(state, folder / LASER_FILES[2])

    build_once(fitted_entry(store, "encoders", sentences, fitting), output, fit)
