"""The choice among a model's checkpoints, by its history of validations."""

import math
import os
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from isomt.errors import IsomtError
from isomt.specs import Json
from isomt.storage.columns import SystemLabels
from isomt.storage.files import read_json, remove, write_json, write_tsv
from isomt.storage.left_out import LeftOut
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


def ranked_updates(history: list[Json], criterion: str) -> list[int]:
    """The validated updates, the best first. A tie, as at BLEU 0, goes to the later one."""
    means = _means_over_pairs(history, criterion)
    latest_first = sorted(means, reverse=True)
    return sorted(latest_first, key=means.__getitem__, reverse=CRITERIA[criterion] is max)


def validations_since_best(history: list[Json], criterion: str) -> int:
    ranked = ranked_updates(history, criterion)
    return sum(updates > ranked[0] for updates in ranked)


def best_scores(history: list[Json]) -> dict[str, float]:
    means = {criterion: _means_over_pairs(history, criterion) for criterion in CRITERIA}
    return {
        name: CRITERIA[name](by_update.values()) for name, by_update in means.items() if by_update
    }


def select_checkpoint(
    record: Path,
    criterion: str,
    labels: SystemLabels,
    checkpoint: Path,
    history: Path,
    pointer: Path,
) -> None:
    """Link the best checkpoint or the mean of the best ones, and write the model's history.

    `pointer` names its folder of the store and nothing else, and so is the same for equal models.
    """
    folder, fields = ModelFolder.of_record(record), read_json(record)
    if fields.get("diverged"):
        raise LeftOut(f"{fields['model']} diverged: {fields['diverged']}")
    rows = folder.finished["history"]
    ranked = ranked_updates(rows, criterion) if rows else [0]  # an untrained control may have none
    if not ranked:
        raise IsomtError(
            f"{record}: the validation {criterion} was never finite. Lower the recipe's `lr`, "
            "or change its `select_by`."
        )
    averaged = folder.finished.get("averaged", {}).get(criterion, [])
    weights = folder.mean_weights(criterion) if averaged else folder.weights(ranked[0])
    if not weights.exists():
        raise IsomtError(f"{weights} is gone. Restore it, or delete its folder.")
    table = (
        {
            **labels,
            **row,
            "selected": row["updates"] == ranked[0],
            "averaged": row["updates"] in averaged,
        }
        for row in rows
    )
    write_tsv(history, [*labels, *HISTORY_COLUMNS, "selected", "averaged"], table)
    write_json(pointer, {key: fields[key] for key in ("format_version", "folder")})
    remove(checkpoint)
    checkpoint.symlink_to(os.path.relpath(weights, checkpoint.parent))
