"""How far a training has come, and the save from which it goes on."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from isomt.errors import IsomtError, NewerFormatError
from isomt.specs import Json
from isomt.translation import checkpoints
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.selection import CRITERIA, HISTORY_COLUMNS, ranked_updates


@dataclass
class Progress:
    sentences_seen: list[int]
    updates: int = 0
    epoch: int = 1
    steps_in_epoch: int = 0  # more than its updates where fp16 overflowed
    validation_due: bool = False
    recent_loss: float = 0.0  # summed over `recent_tokens`
    recent_tokens: int = 0
    history: list[Json] = field(default_factory=list)
    training_seconds: float = 0.0
    first_loss: float | None = None  # of the first update

    @property
    def last_loss(self) -> float:
        """The last one that was recorded; in a training too short for one, the mean so far."""
        recorded = [row["value"] for row in self.history if row["metric"] == "train_loss"]
        return float(recorded[-1] if recorded else self.recent_loss / max(1, self.recent_tokens))

    def note(self, pair: str, metric: str, value: float) -> None:
        values = (self.updates, self.epoch, pair, metric, value)
        self.history.append(dict(zip(HISTORY_COLUMNS, values, strict=True)))

    def without_last_validation(self) -> "Progress":
        """If that was of the present update."""
        kept = [
            row
            for row in self.history
            if row["updates"] != self.updates or row["metric"] not in CRITERIA
        ]
        return replace(self, history=kept)

    def note_validation(self, scores: dict[str, dict[str, float]]) -> None:
        """It replaces an earlier one of the same update."""
        self.history = self.without_last_validation().history
        for pair, by_criterion in scores.items():
            for criterion, value in by_criterion.items():
                self.note(pair, criterion, value)
        self.validation_due = False

    def best_updates(self, count: int) -> set[int]:
        """That many by each criterion."""
        rankings = (ranked_updates(self.history, criterion) for criterion in CRITERIA)
        return {updates for ranked in rankings for updates in ranked[:count]}


def latest_save(folder: ModelFolder, course: str, say: Callable[[str], None]) -> Json | None:
    candidates = folder.numbered("resume")
    for path in candidates.values():
        try:
            state = checkpoints.load(path)
        except NewerFormatError:
            raise
        except IsomtError:
            say(f"{path.name} is damaged; going back to the save before it")
            continue
        if state["folder"] != folder.path.name and state.get("course") != course:
            raise IsomtError(f"{path} comes from other data or another recipe. Remove it.")
        return state
    if len(candidates) > 1:
        raise IsomtError(
            f"Both saves in {folder.path} are damaged. Check the disk; "
            "to train from the start, delete that folder."
        )
    return None
