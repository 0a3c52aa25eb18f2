"""Evaluation sentences in training text: the rows to keep out, and the audit that none is left."""

from pathlib import Path

import numpy as np

from isomt.storage import bitext
from isomt.storage.files import write_tsv


def sentences_of(evaluation_sets: list[Path]) -> set[bytes]:
    pairs = (pair for path in evaluation_sets for pair in bitext.read_pairs(path))
    return {sentence.encode() for pair in pairs for sentence in pair}


def rows_with_any(corpus: Path, sentences: set[bytes]) -> np.ndarray:
    """On either side."""
    rows, start = [], 0
    for lines in bitext.line_batches(corpus):
        cells = b"\t".join(lines).split(b"\t")
        is_found = np.fromiter(map(sentences.__contains__, cells), bool, len(cells))
        rows.append(start + np.flatnonzero(is_found.reshape(-1, 2).any(axis=1)))
        start += len(lines)
    return np.concatenate(rows)


def _sentences_found(training_set: Path, wanted: set[bytes]) -> set[str]:
    found: set[bytes] = set()
    for lines in bitext.line_batches(training_set):
        found |= wanted.intersection(b"\t".join(lines).split(b"\t"))
    return {sentence.decode() for sentence in found}


def audit_overlap(
    pairs: list[str],
    training_sets: list[Path],
    evaluation_sets: list[Path],
    labels: dict[str, str],
    output: Path,
) -> None:
    evaluated = [list(bitext.read_pairs(path)) for path in evaluation_sets]
    wanted = sentences_of(evaluation_sets)
    seen = [_sentences_found(path, wanted) for path in training_sets]
    seen_by_multi = set().union(*seen)
    table = [
        {
            **labels,
            "pair": pair,
            "sentences": len(rows),
            "seen_by_bi": sum(not seen_by_bi.isdisjoint(row) for row in rows),
            "seen_by_multi": sum(not seen_by_multi.isdisjoint(row) for row in rows),
        }
        for pair, rows, seen_by_bi in zip(pairs, evaluated, seen, strict=True)
    ]
    write_tsv(output, list(table[0]), table)
