"""Each model's state, from files alone, and the words for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from isomt.errors import IsomtError
from isomt.storage.files import read_json
from isomt.study.forecast import Forecast
from isomt.study.plan.trained import TrainedModel
from isomt.study.plan.twins import twin_of
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.heartbeat import Beat, heartbeat_beside
from isomt.translation.training.selection import best_scores

_SCORE_NAMES = {"bleu": "BLEU", "chrf": "chrF", "loss": "loss"}


def in_words(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"


@dataclass(frozen=True)
class ModelState:
    model: TrainedModel
    state: str  # waiting, training, paused, finished or diverged
    beat: Beat = Beat(0, 0, {}, None, 0)  # noqa: RUF009

    @classmethod
    def of(cls, model: TrainedModel) -> "ModelState":
        record = Path(model.record)
        if not record.exists() and (beat := Beat.read(heartbeat_beside(record))):
            return cls(model, "training" if beat.is_live else "paused", beat)
        try:
            summary = ModelFolder.of_record(record).finished
        except (OSError, IsomtError):
            return cls(model, "waiting")
        if read_json(record).get("diverged"):
            return cls(model, "diverged", Beat(1, summary["updates"], {}, None, 0))
        best = best_scores(summary["history"])
        return cls(model, "finished", Beat(1, summary["updates"], best, None, 0))

    @property
    def seconds_left(self) -> float | None:
        return self.beat.seconds_left if self.state == "training" else None

    @property
    def words(self) -> str:
        beat, criterion = self.beat, self.model.recipe.select_by
        words = [f"{self.state} {beat.share:.0%}" if 0 < beat.share < 1 else self.state]
        if self.state != "waiting":
            words.append(f"{beat.updates:,} updates")
        if criterion in beat.best:
            words.append(f"best {_SCORE_NAMES[criterion]} {beat.best[criterion]:.2f}")
        if self.seconds_left is not None:
            words.append(f"{in_words(self.seconds_left)} left")
        return ", ".join(words)


def seconds_of_training_left(states: Iterable[ModelState], forecast: Forecast) -> float | None:
    """If the models that wait go as fast, and as many at once, as those in training."""
    left = rate = longest = 0.0
    for shown in states:
        if shown.state not in ("finished", "diverged") and not twin_of(shown.model):
            tokens = forecast.training_tokens(shown.model) * (1 - shown.beat.share)
            left += tokens
            if shown.seconds_left:
                rate, longest = rate + tokens / shown.seconds_left, max(longest, shown.seconds_left)
    return max(left / rate, longest) if rate else None
