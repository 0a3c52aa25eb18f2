"""How far a training has come, in a small file for whoever watches. Nothing else reads it."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from isomt.specs import Json
from isomt.storage.files import read_json, write_json
from isomt.translation.training.selection import best_scores

_EVERY_SECONDS, _SILENT_FOR_TOO_LONG = 3, 300


@dataclass(frozen=True)
class Beat:
    share: float
    updates: int
    best: dict[str, float]  # by each criterion
    seconds_left: float | None
    written: float
    stopped: bool = False

    @classmethod
    def read(cls, path: Path) -> "Beat | None":
        try:
            return cls(**read_json(path))
        except (OSError, ValueError):  # not there, or just being replaced
            return None

    @property
    def is_live(self) -> bool:
        return not self.stopped and time.time() - self.written < _SILENT_FOR_TOO_LONG


def heartbeat_beside(record: Path) -> Path:
    return record.with_name("progress.json")


class Heartbeat:
    def __init__(self, path: Path | None, share: float) -> None:
        self._path, self._started, self._share_at_start = path, time.time(), share
        self._last = Beat(share, 0, {}, None, written=0)

    def _write(self, beat: Beat) -> None:
        self._last = beat
        if self._path:
            with suppress(OSError):  # must not end a week of training
                write_json(self._path, asdict(beat))

    def beat(self, share: float, updates: int, history: list[Json]) -> None:
        if (now := time.time()) - self._last.written > _EVERY_SECONDS:
            gained = share - self._share_at_start
            left = (now - self._started) / gained * max(0, 1 - share) if gained else None
            self._write(Beat(min(share, 1), updates, best_scores(history), left, now))

    def stop(self) -> None:
        self._write(replace(self._last, stopped=True))
