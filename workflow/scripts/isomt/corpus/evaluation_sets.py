"""Dev and test sets: joining their parts, and finding their sentences in training data."""

from pathlib import Path

from isomt import bitext
from isomt.corpus.filters import refuse_swapped_sides
from isomt.corpus.reading import read_all
from isomt.corpus.shards import frame_of
from isomt.errors import IsomtError
from isomt.files import write_json, write_tsv
from isomt.specs import Language

_FEWEST_SENTENCES = 8


def join_evaluation_set(
    parts: list[Path],
    swap: bool,
    languages: list[Language],
    labels: dict[str, str],
    output: Path,
    record: Path,
) -> None:
    """Join the parts in the config's order. A pair's line number is its row id from here on."""
    name = "corpora.{corpus}.pairs.{pair}.{split}".format(**labels)
    pairs: list[bitext.Pair] = []
    for number, part in enumerate(parts):
        rows = list(read_all([part], swap))
        refuse_swapped_sides(frame_of(rows), languages, f"{name}.{number}")
        pairs += rows
    if len(set(pairs)) < _FEWEST_SENTENCES:
        raise IsomtError(
            f"{name} has {len(set(pairs))} distinct pairs. Scores need {_FEWEST_SENTENCES}, "
            "and mean little below some hundreds."
        )
    write_json(record, {**labels, "pairs": bitext.write_pairs(output, pairs)})


def audit_overlap(
    pairs: list[str],
    training_sets: list[Path],
    evaluation_sets: list[Path],
    labels: dict[str, str],
    output: Path,
) -> None:
    """Count the evaluation sentences that a group's models have seen, in any of its pairs."""
    evaluated = [list(bitext.read_pairs(path)) for path in evaluation_sets]
    wanted = {text.encode() for rows in evaluated for row in rows for text in row}
    seen = []
    for path in training_sets:
        found: set[bytes] = set()
        for lines in bitext.line_batches(path):
            found |= wanted.intersection(b"\t".join(lines).split(b"\t"))
        seen.append({text.decode() for text in found})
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
