"""A model's folder in the store.

resume-N.pt     all that is needed to go on from update N; the last two, and at the end the last
reached.json    how far the last save has come, for a training with higher limits
weights-N.pt    the best so far by each criterion, the recipe's snapshots, and the last
mean-C.pt       with `average`, the mean of the best weights by the criterion C
finished.json   written last; from then on the folder does not change
"""

import os
from dataclasses import dataclass
from pathlib import Path

from isomt.errors import IsomtError
from isomt.specs import Json
from isomt.storage.files import read_json, require_format, write_json

FORMAT_VERSION = 1
FINISHED = "finished.json"


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @classmethod
    def of_record(cls, record: Path) -> "ModelFolder":
        fields = read_json(record)
        require_format(record, fields["format_version"], FORMAT_VERSION)
        folder = cls(Path(os.path.normpath(record.parent / fields["folder"])))
        if not folder.is_finished:
            raise IsomtError(
                f"{record} points at {folder.path}, which is gone. Restore that folder, or delete "
                "the record to train the model again."
            )
        return folder

    @property
    def lock(self) -> Path:
        return self.path / "lock"

    def weights(self, updates: int) -> Path:
        return self.path / f"weights-{updates}.pt"

    def mean_weights(self, criterion: str) -> Path:
        return self.path / f"mean-{criterion}.pt"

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
    def way_out_of_damage(self) -> str:
        return f"Restore it from a backup, or delete {self.path} to train that model again."

    @property
    def is_finished(self) -> bool:
        return (self.path / FINISHED).exists()

    @property
    def finished(self) -> Json:
        summary: Json = read_json(self.path / FINISHED, self.way_out_of_damage)
        require_format(self.path, summary["format_version"], FORMAT_VERSION)
        return summary

    def finish(self, summary: Json) -> None:
        write_json(self.path / FINISHED, {"format_version": FORMAT_VERSION, **summary})
