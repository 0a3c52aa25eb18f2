"""Why a job failed, and whether it is tried again: never for bad input, always after progress."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

from isomt.jobs.messages import NODE_MARK, PROGRESS_MARK, STOPPED_MARK
from isomt.launch.grouping import members
from isomt.storage.damage import FULL_DISK, is_from_a_full_disk


class Cause(Enum):
    BAD_INPUT = auto()
    REFUSED = auto()  # by the scheduler
    BAD_NODE = auto()
    OUT_OF_MEMORY = auto()
    TIME_LIMIT = auto()
    INTERRUPTED = auto()  # through no fault of the job's
    CRASH = auto()


# How often each may end a job that has saved nothing in between.
_MOST_ENDINGS = {
    Cause.BAD_INPUT: 1,
    Cause.REFUSED: 1,
    Cause.BAD_NODE: 4,
    Cause.OUT_OF_MEMORY: 3,
    Cause.TIME_LIMIT: 3,
    Cause.INTERRUPTED: 20,
    Cause.CRASH: 3,
}
_MOST_CRASHES_OF_TRAINING = 2
_PROBE_BYTES = 1 << 16
_SIGNS_IN_THE_LOG = {
    Cause.BAD_INPUT: rf"^{STOPPED_MARK} (.*)",
    Cause.BAD_NODE: rf"^{NODE_MARK} (.*)|(CUDA error: (?:uncorrectable|unspecified launch).*)",
    Cause.OUT_OF_MEMORY: r"^(\S*MemoryError\b(?!.*CUDA).*)|(DefaultCPUAllocator: can't allocate)",
}


@dataclass(frozen=True)
class Ending:
    cause: Cause
    explanation: str
    node: str | None = None


@dataclass
class _History:
    in_all: Counter[Cause] = field(default_factory=Counter)
    since_progress: Counter[Cause] = field(default_factory=Counter)
    saved_update: str = ""
    logs_written: dict[Path, int | None] = field(default_factory=dict)  # at submission
    avoids_nodes: bool = False
    reported: Ending | None = None  # by the scheduler, of the attempt that has just ended
    last: Ending | None = None
    judged_attempt: int = 0
    again: bool = False


def _logs(job: Any) -> list[Path]:
    return [Path(member.log[0]) for member in members(job)]


def _written(log: Path) -> int | None:
    return log.stat().st_mtime_ns if log.exists() else None


def _has_room(folder: Path) -> bool:
    """A job that has filled the disk cannot even say so in its log. Only a write shows a quota."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_PROBE_BYTES))
    except OSError as error:
        return not is_from_a_full_disk(error)
    return True


def _with_signs_from(log: str, ending: Ending) -> Ending:
    for cause, pattern in _SIGNS_IN_THE_LOG.items():
        if sign := re.search(pattern, log, re.MULTILINE):
            return replace(ending, cause=cause, explanation=sign[sign.lastindex or 0])
    if raised := re.findall(r"^[\w.]+(?:Error|Exception)\b.*", log, re.MULTILINE):
        return replace(ending, explanation=f"{ending.explanation} ({raised[-1][:300]})")
    return ending


class RetryPolicy:
    def __init__(self) -> None:
        self._histories: dict[tuple[str, ...], _History] = defaultdict(_History)
        self.bad_nodes: list[str] = []
        self.when_given_up: Callable[[Any, Ending], None] = lambda job, ending: None

    def _history(self, job: Any) -> _History:
        """A group's jobs share one, so that each of them asks for more after it ran short."""
        first, *others = ((member.rule.name, *member.wildcards) for member in members(job))
        self._histories.update(dict.fromkeys(others, self._histories[first]))
        return self._histories[first]

    def count(self, rule: str, wildcards: Any, cause: Cause) -> int:
        history = self._histories.get((rule, *wildcards))
        return history.in_all[cause] if history else 0

    def last_ending(self, job: Any) -> Ending | None:
        return self._history(job).last

    def note_submission(self, job: Any) -> None:
        history = self._history(job)
        history.logs_written = {log: _written(log) for log in _logs(job)}
        history.avoids_nodes = bool(self.bad_nodes and job.resources.get("gres"))

    def note_ending(self, job: Any, ending: Ending) -> None:
        self._history(job).reported = ending

    def should_retry(self, job: Any) -> bool:
        history = self._history(job)
        if history.judged_attempt != job.attempt:
            history.judged_attempt, history.again = job.attempt, self._judge(job, history)
            if not history.again and history.last:
                self.when_given_up(job, history.last)
        return history.again

    def _judge(self, job: Any, history: _History) -> bool:
        # A job that never started has left its old log.
        fresh = (
            log for log in _logs(job) if _written(log) not in (None, history.logs_written.get(log))
        )
        log = "\n".join(path.read_text(errors="replace") for path in fresh)
        ending, history.reported = history.reported or Ending(Cause.CRASH, "it crashed"), None
        if ending.cause is Cause.REFUSED and history.avoids_nodes:
            self.bad_nodes.clear()  # perhaps no other is left, so they get another chance
            return True
        if ending.cause is Cause.CRASH:
            ending = _with_signs_from(log, ending)
        if ending.cause is Cause.CRASH and not _has_room(folder := _logs(job)[0].parent):
            ending = Ending(Cause.BAD_INPUT, f"{folder} cannot be written: {FULL_DISK}")
        history.last = ending
        history.in_all[ending.cause] += 1
        if ending.cause is Cause.BAD_NODE:
            if not ending.node:  # without a scheduler there is no other machine
                return False
            self.bad_nodes.append(ending.node)
        history.since_progress[ending.cause] += 1
        saves = re.findall(rf"^{PROGRESS_MARK} (\d+)$", log, re.MULTILINE)
        if saves and saves[-1] != history.saved_update and ending.cause is not Cause.BAD_INPUT:
            history.saved_update = saves[-1]
            history.since_progress.clear()
        is_training_crash = (
            ending.cause is Cause.CRASH and members(job)[0].rule.name == "train_model"
        )
        most = _MOST_CRASHES_OF_TRAINING if is_training_crash else _MOST_ENDINGS[ending.cause]
        return history.since_progress[ending.cause] < most
