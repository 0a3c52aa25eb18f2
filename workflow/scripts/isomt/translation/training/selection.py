"""The choice among a model's checkpoints, by its history of validations."""

import math
import os
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from isomt.errors import IsomtError
from isomt.specs import Json
from isomt.storage.columns import SystemLabels
from isomt.storage.files import remove, write_tsv
from isomt.translation.model_folder import ModelFolder

CRITERIA = {"bleu": max, "chrf": max, "loss": min}
HISTORY_COLUMNS = ("updates", "epoch", "pair", "metric", "value")


def _means_over_pairs(history: list[Json], criterion: str) -> dict[int, float]:
    scores = defaultdict(list)
    for row in history:
        if row["metric"] == criterion:
            scores[row["updates"]].append(row["value"])
    means = {updates: fmean(values) for updates, values in scores.items()}
    return {updates: mean for updates, mean in means.items() if math.isfinite(mean)}


def best_update(history: list[Json], criterion: str) -> int | None:
    """A tie, as at BLEU 0, goes to the later checkpoint."""
    means = _means_over_pairs(history, criterion)
    return CRITERIA[criterion](sorted(means, reverse=True), key=means.__getitem__, default=None)


def best_scores(history: list[Json]) -> dict[str, float]:
    means = {criterion: _means_over_pairs(history, criterion) for criterion in CRITERIA}
    return {name: CRITERIA[name](own.values()) for name, own in means.items() if own}


def select_checkpoint(
    record: Path, criterion: str, labels: SystemLabels, checkpoint: Path, history: Path
) -> None:
    """Link the checkpoint that did best in validation, and write the model's history."""
    folder = ModelFolder.of_record(record)
    rows = folder.finished["history"]
    chosen = best_update(rows, criterion) if rows else 0  # an untrained control has no history
    if chosen is None:
        raise IsomtError(
            f"{record}: the validation {criterion} was never finite. Lower the recipe's `lr`, "
            "or change its `select_by`."
        )
    if not folder.weights(chosen).exists():
        raise IsomtError(f"{folder.weights(chosen)} is gone. Restore it, or delete its folder.")
    table = ({**labels, **row, "selected": row["updates"] == chosen} for row in rows)
    write_tsv(history, [*labels, *HISTORY_COLUMNS, "selected"], table)
    remove(checkpoint)
    checkpoint.symlink_to(os.path.relpath(folder.weights(chosen), checkpoint.parent))
