"""A pair's training set within a group: aligned, balanced and sampled. bi and multi share it.

No row goes in that has a sentence on which the experiment is scored.
"""

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from isomt.corpus.preparing.overlap import rows_with_any, sentences_of
from isomt.corpus.preparing.settings import Sampling
from isomt.corpus.preparing.sharing import align, deal_out
from isomt.corpus.sampling import Sample
from isomt.errors import IsomtError
from isomt.jobs.findings import note
from isomt.storage import bitext
from isomt.storage.files import read_json, write_json


@dataclass(frozen=True)
class _Pool:
    """The rows that a pair's sample is drawn from, numbered from 0."""

    numbers: np.ndarray | None  # of each row of the corpus, or -1; None where they are the same
    total: int
    held_out: np.ndarray

    @classmethod
    def of(cls, numbers: np.ndarray | None, size: int, scored_rows: np.ndarray) -> "_Pool":
        if numbers is None:
            return cls(None, size, scored_rows)
        scored = numbers[scored_rows]
        return cls(numbers, int((numbers >= 0).sum()), scored[scored >= 0])

    @property
    def usable(self) -> int:
        return self.total - len(self.held_out)


def _columns(sampling: Sampling, languages: list[str]) -> list[int]:
    """Where each pair's corpus has the language that is given for it."""
    sides = zip(sampling.pairs, languages, sampling.reversed, strict=True)
    return [pair.split("-").index(language) ^ swapped for pair, language, swapped in sides]


def _pools(
    corpora: list[Path], sizes: list[int], sampling: Sampling, scored: set[bytes]
) -> dict[str, _Pool]:
    """The pair's own, and those of the pairs that must be as large."""
    numbers: list = [None] * len(corpora)
    if sampling.disjoint_in:
        numbers = deal_out(corpora, _columns(sampling, sampling.disjoint_in), sampling.seed)
    elif sampling.pivot:
        numbers = align(corpora, _columns(sampling, [sampling.pivot] * len(corpora)))
    pools = {
        pair: _Pool.of(numbers[index], sizes[index], rows_with_any(corpora[index], scored))
        for index, pair in enumerate(sampling.pairs)
        if pair == sampling.pair or sampling.balance or sampling.pivot
    }
    if sampling.pivot:  # a joined row goes from all pairs or from none
        held_out = np.unique(np.concatenate([pool.held_out for pool in pools.values()]))
        return {pair: replace(pool, held_out=held_out) for pair, pool in pools.items()}
    return pools


def _require_rows(pools: dict[str, _Pool], sampling: Sampling, name: str) -> None:
    for pair, pool in pools.items():
        if pool.total == 0 and sampling.pivot:
            raise IsomtError(
                f"{name}: {', '.join(sampling.pairs)} share no {sampling.pivot} sentence. "
                "If the corpus is not multiparallel, remove `multiparallel`; if only its first "
                "lines are read, raise `max_lines`."
            )
        if pool.total == 0:
            raise IsomtError(
                f"{name}.disjoint leaves {pair} no sentence to train on, after the shared "
                "sentences are divided among the language pairs. Add training text, or remove "
                "`disjoint`."
            )
        if pool.usable == 0:
            raise IsomtError(
                f"{name}: every training pair of {pair} has a sentence that is in a dev or test "
                "set of this experiment. Give `train` other text than those."
            )


def _sample_size(
    pools: dict[str, _Pool], sampling: Sampling, size_of: Path | None, name: str
) -> int:
    size = min(pool.usable for pool in pools.values())
    size = min(size, sampling.max_pairs or size)
    wanted = read_json(size_of)["pairs"] if size_of else size
    if wanted > size and not sampling.may_fall_short:
        raise IsomtError(
            f"{name}.size_of asks for {wanted:,} pairs of {sampling.pair}, and there are only "
            f"{size:,}. Lower the other experiment's `max_pairs`, or add data."
        )
    return min(wanted, size)


def assemble_pair(
    corpora: list[Path],
    corpus_records: list[Path],
    scored_sets: list[Path],
    sampling: Sampling,
    labels: dict[str, str],
    output: Path,
    record: Path,
    size_of: Path | None = None,
) -> None:
    """Write the rows that one pair contributes to its group."""
    index, name = sampling.pairs.index(sampling.pair), f"experiments.{labels['experiment']}"
    sizes = [read_json(path)["pairs"] for path in corpus_records]
    pools = _pools(corpora, sizes, sampling, sentences_of(scored_sets))
    _require_rows(pools, sampling, name)
    pool, size = pools[sampling.pair], _sample_size(pools, sampling, size_of, name)
    sample, start = Sample(pool.total, size, sampling.seed, pool.held_out), 0
    with bitext.writer(output) as file:
        for lines in bitext.line_batches(corpora[index]):
            rows = np.arange(start, start + len(lines))
            start += len(lines)
            rows = rows if pool.numbers is None else pool.numbers[rows]
            kept = list(compress(lines, ((rows >= 0) & sample.holds(rows)).tolist()))
            if sampling.reversed[index]:
                kept = [b"\t".join(line.split(b"\t")[::-1]) for line in kept]
            bitext.write_lines(file, kept)
    if held_out := len(pool.held_out):
        note(
            f"{labels['experiment']} {sampling.pair}",
            f"{held_out:,} of {pool.total:,} pairs are kept out of training, since they have a "
            "sentence that is in one of the experiment's dev or test sets.",
        )
    counts = {"filtered": sizes[index], "aligned": pool.total, "held_out": held_out, "pairs": size}
    write_json(record, labels | counts)
