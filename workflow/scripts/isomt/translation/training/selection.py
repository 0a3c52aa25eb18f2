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


def best_update(history: list[Json], criterion: str) -> int | None:
    """By the mean over pairs. A tie, as at BLEU 0, goes to the later checkpoint."""
    scores = defaultdict(list)
    for row in history:
        if row["metric"] == criterion:
            scores[row["updates"]].append(row["value"])
    finite = [updates for updates, values in scores.items() if all(map(math.isfinite, values))]
    latest_first = sorted(finite, reverse=True)
    return CRITERIA[criterion](
        latest_first, key=lambda updates: fmean(scores[updates]), default=None
    )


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
