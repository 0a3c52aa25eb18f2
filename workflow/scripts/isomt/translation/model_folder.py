"""A model's folder in the store, its history, and the choice among its checkpoints.

resume-N.pt     all that is needed to go on from update N; the last two are kept
weights-N.pt    the best so far by each criterion, the recipe's snapshots, and the last
finished.json   written last; from then on the folder does not change
"""

import math
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from isomt.errors import IsomtError
from isomt.files import atomic, read_json, require_format, write_json, write_tsv
from isomt.metrics import SystemLabels
from isomt.specs import Json

FORMAT_VERSION = 1
CRITERIA = {"bleu": max, "chrf": max, "loss": min}
HISTORY_COLUMNS = ("updates", "epoch", "pair", "metric", "value")


def best_update(history: list[Json], criterion: str) -> int | None:
    """By the mean over pairs. A tie, as at BLEU 0, goes to the later checkpoint."""
    scores = defaultdict(list)
    for row in history:
        if row["metric"] == criterion:
            scores[row["updates"]].append(row["value"])
    latest_first = [
        it for it in sorted(scores, reverse=True) if all(map(math.isfinite, scores[it]))
    ]
    return CRITERIA[criterion](latest_first, key=lambda it: fmean(scores[it]), default=None)


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @classmethod
    def of_record(cls, record: Path) -> "ModelFolder":
        fields = read_json(record)
        require_format(record, fields["format_version"], FORMAT_VERSION)
        folder = cls(Path(os.path.normpath(record.parent / fields["folder"])))
        if not folder.is_finished:
            raise IsomtError(f"{record} points at {folder.path}, which is gone. Restore that "
                             "folder, or delete the record to train the model again.")  # fmt: skip
        return folder

    @property
    def lock(self) -> Path:
        return self.path / "lock"

    def weights(self, updates: int) -> Path:
        return self.path / f"weights-{updates}.pt"

    def resume_point(self, updates: int) -> Path:
        return self.path / f"resume-{updates}.pt"

    def numbered(self, kind: str) -> dict[int, Path]:
        """The `weights` or the `resume` files by update, the newest first."""
        found = {int(path.stem.split("-")[1]): path for path in self.path.glob(f"{kind}-*.pt")}
        return dict(sorted(found.items(), reverse=True))

    def keep_only(self, kind: str, updates: set[int]) -> None:
        for number, path in self.numbered(kind).items():
            if number not in updates:
                path.unlink()

    @property
    def is_finished(self) -> bool:
        return (self.path / "finished.json").exists()

    @property
    def finished(self) -> Json:
        summary: Json = read_json(self.path / "finished.json")
        require_format(self.path, summary["format_version"], FORMAT_VERSION)
        return summary

    def finish(self, summary: Json) -> None:
        write_json(self.path / "finished.json", {"format_version": FORMAT_VERSION, **summary})
        self.keep_only("resume", set())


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
    with atomic(checkpoint) as link:
        link.symlink_to(os.path.relpath(folder.weights(chosen), checkpoint.parent))
