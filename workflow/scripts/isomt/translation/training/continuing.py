"""A training whose limits were raised goes on from the save of the one that stopped earlier."""

from dataclasses import asdict, dataclass
from pathlib import Path

from isomt.specs import Json
from isomt.storage.files import copy, read_json, write_json
from isomt.storage.locks import try_lock
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.selection import validations_since_best
from isomt.translation.training.settings import Training

_FILE = "reached.json"


@dataclass(frozen=True)
class Reached:
    """How far a folder's last save has come. Reading it needs no PyTorch."""

    course: str  # a digest of the data, and of the recipe without its limits
    updates: int
    epoch: int
    sentences_seen: int
    history: list[Json]

    def write(self, folder: ModelFolder) -> None:
        write_json(folder.path / _FILE, asdict(self))

    @classmethod
    def of(cls, folder: ModelFolder) -> "Reached | None":
        """None where nothing can go on from that folder."""
        if not (folder.path / _FILE).exists():
            return None
        reached = cls(**read_json(folder.path / _FILE, "Delete it."))
        has_diverged = folder.is_finished and folder.finished.get("diverged")
        return (
            None if has_diverged or not folder.resume_point(reached.updates).exists() else reached
        )

    def is_on_the_way_of(self, training: Training) -> bool:
        """Would a training of this course, with those limits, have come this far?"""
        limits = (
            (self.updates, training.max_updates),
            (self.epoch, training.max_epochs),
            (self.sentences_seen, training.max_sentences_seen),
        )
        if any(limit is not None and count > limit for count, limit in limits):
            return False
        if (patience := training.patience) is None:
            return True
        scores = [row for row in self.history if row["metric"] == patience.criterion]
        return all(
            validations_since_best(scores[: index + 1], patience.criterion) < patience.validations
            for index, (row, following) in enumerate(zip(scores, [*scores[1:], {}], strict=True))
            if row["updates"] not in (following.get("updates"), self.updates)
        )


def earlier_stages(models: Path, course: str, training: Training) -> list[ModelFolder]:
    """The store's folders that this training can go on from, the furthest first."""
    found = {}
    for folder in (ModelFolder(path.parent) for path in sorted(models.glob(f"*/{_FILE}"))):
        reached = Reached.of(folder)
        if reached and reached.course == course and reached.is_on_the_way_of(training):
            found[folder] = reached.updates
    return sorted(found, key=lambda folder: -found[folder])


def take_on_earlier_stage(
    folder: ModelFolder, course: str, training: Training
) -> ModelFolder | None:
    """Copy its save into this folder, and return it. One that is training now is left alone."""
    for earlier in earlier_stages(folder.path.parent, course, training):
        with earlier.lock.open("a+") as lock:
            if earlier == folder or not (earlier.is_finished or try_lock(lock)):
                continue
            if (reached := Reached.of(earlier)) and reached.is_on_the_way_of(training):
                saves = [
                    *earlier.numbered("weights").values(),
                    earlier.resume_point(reached.updates),
                ]
                for path in saves:
                    copy(path, folder.path / path.name)
                reached.write(folder)
                return earlier
    return None
