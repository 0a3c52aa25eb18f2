"""Bits per character of the references, which compare across vocabularies; and a model's size."""

import math
from pathlib import Path

from isomt.specs import Direction, Json, ModelCard
from isomt.storage.bitext import Pair, read_pairs
from isomt.storage.columns import CURVE_COLUMNS, METRIC_COLUMNS, SystemLabels
from isomt.storage.files import write_tsv
from isomt.translation.loading import load_translator
from isomt.translation.model_folder import ModelFolder
from isomt.translation.translator import Translator


def bits_per_character(translator: Translator, pairs: list[Pair], direction: Direction) -> float:
    nats = translator.total_loss(translator.examples(pairs, direction))
    return nats / math.log(2) / sum(len(target) for _, target in pairs)


def score_references(
    card: ModelCard,
    files: list[Path],
    directions: list[Direction],
    evaluation_sets: list[Path],
    labels: SystemLabels,
    output: Path,
    of_snapshots: Path,
    record: Path | None = None,
    device: str = "cpu",
) -> None:
    """Given the model's record, its snapshots are scored too."""
    sets = [list(read_pairs(path)) for path in evaluation_sets]

    def rows_of(translator: Translator) -> list[Json]:
        return [
            {
                **labels,
                "pair": direction.pair,
                "metric": "bits_per_character",
                "value": bits_per_character(translator, pairs, direction),
            }
            for direction, pairs in zip(directions, sets, strict=True)
        ]

    points: list[Json] = []
    if record:
        folder = ModelFolder.of_record(record)
        for updates in folder.finished["snapshots"]:
            snapshot = load_translator(card, [folder.weights(updates), *files[1:]], device)
            points += [row | {"curve": "updates", "x": updates} for row in rows_of(snapshot)]
    translator, scores = load_translator(card, files, device), []
    names = ("parameters", "parameters_for_one_language")
    for row, pairs in zip(rows_of(translator), sets, strict=True):
        scores.append(row | {"n": len(pairs)})
        for name, count in zip(names, translator.parameter_counts(), strict=True):
            scores.append(row | {"metric": name, "value": count})
    write_tsv(of_snapshots, CURVE_COLUMNS, points)
    write_tsv(output, METRIC_COLUMNS, scores)
