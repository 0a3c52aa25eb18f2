"""Counting the evaluation sentences that a group's models have seen, in any of its pairs."""

from pathlib import Path

from isomt.storage import bitext
from isomt.storage.files import write_tsv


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
    wanted: set[bytes] = set()
    for rows in evaluated:
        wanted.update(sentence.encode() for row in rows for sentence in row)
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
