"""Joining the parts of a dev or test set."""

from pathlib import Path

from isomt.errors import IsomtError
from isomt.specs import Language
from isomt.storage import bitext
from isomt.storage.files import write_json
from isomt.text.sides import refuse_swapped_sides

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
        rows = list(bitext.read_pairs(part))
        if swap:
            rows = [(target, source) for source, target in rows]
        refuse_swapped_sides(rows, languages, f"{name}.{number}")
        pairs += rows
    if len(set(pairs)) < _FEWEST_SENTENCES:
        raise IsomtError(
            f"{name} has {len(set(pairs))} distinct pairs. A score needs at least "
            f"{_FEWEST_SENTENCES} sentence pairs, and means little with fewer than several "
            "hundred. Add text to this set."
        )
    write_json(record, {**labels, "pairs": bitext.write_pairs(output, pairs)})
