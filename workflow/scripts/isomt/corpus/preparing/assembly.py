"""A pair's training set within a group: aligned, balanced and sampled. bi and multi share it."""

import hashlib
from itertools import compress, permutations
from pathlib import Path

import numpy as np

from isomt.corpus.sampling import Sample, priorities
from isomt.errors import IsomtError
from isomt.specs import Sampling
from isomt.storage import bitext
from isomt.storage.files import read_json, write_json


def _sentence_keys(corpus: Path, column: int) -> np.ndarray:
    keys = bytearray()
    for lines in bitext.line_batches(corpus):
        for line in lines:
            keys += hashlib.blake2b(line.split(b"\t")[column], digest_size=16).digest()
    return np.frombuffer(keys, dtype="S16")


def align(corpora: list[Path], columns: list[int], own: int) -> tuple[np.ndarray, int]:
    """Join on the shared sentence, k-th occurrence with k-th.

    Returns the joint row of each row of `corpora[own]`, or -1, and the number of joint rows.
    """
    keys = _sentence_keys(corpora[own], columns[own])
    distinct, kind, shared = np.unique(keys, return_inverse=True, return_counts=True)
    order = np.argsort(kind, kind="stable")
    occurrence = np.empty_like(order)
    occurrence[order] = np.arange(len(order)) - (np.cumsum(shared) - shared)[kind[order]]
    for index, corpus in enumerate(corpora):
        if index != own:
            other = np.sort(_sentence_keys(corpus, columns[index]))
            counts = np.searchsorted(other, distinct, "right") - np.searchsorted(other, distinct)
            shared = np.minimum(shared, counts)
    joint = (np.cumsum(shared) - shared)[kind] + occurrence
    return np.where(occurrence < shared[kind], joint, -1), int(shared.sum())


def deal_out(corpora: list[Path], columns: list[int], seed: int) -> list[np.ndarray]:
    """For each corpus, whether it keeps each row. A shared sentence goes to one of its holders.

    Each holder draws a lot for the sentence, and the lowest wins. So repeats of it go together.
    """
    keys = [
        _sentence_keys(corpus, column).view("<u8")[::2].copy()
        for corpus, column in zip(corpora, columns, strict=True)
    ]

    def lots(sentences: np.ndarray, holder: int) -> np.ndarray:
        return priorities(priorities(sentences, seed), holder)

    kept = [np.ones(len(sentences), bool) for sentences in keys]
    for holder, rival in permutations(range(len(keys)), 2):
        sentences = keys[holder]
        is_lost = lots(sentences, rival) < lots(sentences, holder)
        kept[holder] &= ~(is_lost & np.isin(sentences, keys[rival]))
    return kept


def _columns(sampling: Sampling, languages: list[str]) -> list[int]:
    """Where each pair's corpus has the language that is given for it."""
    sides = zip(sampling.pairs, languages, sampling.reversed, strict=True)
    return [pair.split("-").index(language) ^ swapped for pair, language, swapped in sides]


def assemble_pair(
    corpora: list[Path],
    corpus_records: list[Path],
    sampling: Sampling,
    labels: dict[str, str],
    output: Path,
    record: Path,
    size_of: Path | None = None,
) -> None:
    """Write the rows that one pair contributes to its group."""
    own, name = sampling.pairs.index(sampling.pair), f"experiments.{labels['experiment']}"
    sizes = [read_json(path)["pairs"] for path in corpus_records]
    joint, filtered, total = None, sizes[own], sizes[own]
    if sampling.disjoint_in:
        dealt = deal_out(corpora, _columns(sampling, sampling.disjoint_in), sampling.seed)
        sizes = [int(rows.sum()) for rows in dealt]
        joint, total = np.where(dealt[own], dealt[own].cumsum() - 1, -1), sizes[own]
        if not all(sizes):
            raise IsomtError(
                f"{name}.disjoint leaves {sampling.pairs[sizes.index(0)]} no sentence. Add data."
            )
    if sampling.pivot:
        joint, total = align(corpora, _columns(sampling, [sampling.pivot] * len(corpora)), own)
        if total == 0:
            raise IsomtError(
                f"{name}: {', '.join(sampling.pairs)} share no {sampling.pivot} sentence. "
                "If the corpus is not multiparallel, remove `multiparallel`; if only its first "
                "lines are read, raise `max_lines`."
            )
    size = min(total, min(sizes) if sampling.balance else total, sampling.max_pairs or total)
    if size_of:
        wanted = read_json(size_of)["pairs"]
        if wanted > size and not sampling.may_fall_short:
            raise IsomtError(
                f"{name}.size_of asks for {wanted:,} pairs of {sampling.pair}, and there are only "
                f"{size:,}. Lower the other experiment's `max_pairs`, or add data."
            )
        size = min(wanted, size)
    sample, start = Sample(total, size, sampling.seed), 0
    with bitext.writer(output) as file:
        for lines in bitext.line_batches(corpora[own]):
            rows = np.arange(start, start + len(lines))
            start += len(lines)
            rows = rows if joint is None else joint[rows]
            kept = list(compress(lines, ((rows >= 0) & sample.holds(rows)).tolist()))
            if sampling.reversed[own]:
                kept = [b"\t".join(line.split(b"\t")[::-1]) for line in kept]
            bitext.write_lines(file, kept)
    write_json(record, {**labels, "filtered": filtered, "aligned": total, "pairs": size})
