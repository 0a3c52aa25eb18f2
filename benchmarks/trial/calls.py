"""One call: as many of the trial's pieces as fit in its time, one after the other."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from isomt.jobs.messages import say
from isomt.jobs.signals import INTERRUPTED_STATUS, die_with_parent
from trial.state import DONE, FAILED, OUT_OF_TIME, PAUSED, Outcome, Piece, Trial

SECONDS_TO_SAVE = 30
_SECONDS_WORTH_RESUMING = 45  # a training takes a good part of this to start
_STOPPED = (INTERRUPTED_STATUS, -signal.SIGTERM, -signal.SIGKILL)


def _lead_a_group() -> None:
    """So that a piece's children can be ended with it, and Ctrl-C reaches the call alone."""
    os.setpgid(0, 0)
    die_with_parent()


def _end(process: subprocess.Popen[bytes], may_save: bool) -> int:
    if may_save:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_TO_SAVE)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    return process.wait()


@dataclass
class Call:
    trial: Trial
    deadline: float  # by `clock`; a save may take SECONDS_TO_SAVE more
    is_cancelled: Callable[[], bool]
    environment: dict[str, str] = field(default_factory=dict)
    clock: Callable[[], float] = time.monotonic

    def run(self) -> None:
        """The first piece starts however little time there is, so that every call gets on."""
        is_first = True
        while (to_do := self.trial.to_do()) and not self.is_cancelled():
            piece = to_do[0]
            least = _SECONDS_WORTH_RESUMING if piece.resumes else piece.allowance
            if not is_first and self.deadline - self.clock() < least:
                return
            say(f"Running {piece.name}")
            self.trial.outcomes[piece.name] = self._attempt(piece)
            self.trial.save()
            is_first = False

    def _attempt(self, piece: Piece) -> Outcome:
        earlier, started = self.trial.outcomes[piece.name].seconds, self.clock()
        runs_out_at = started + self.trial.allowance(piece) - earlier
        exit_status = self._run_until(piece, min(runs_out_at, self.deadline))
        seconds = earlier + self.clock() - started
        if exit_status is not None:
            return Outcome(FAILED if exit_status else DONE, seconds)
        if piece.resumes:
            return Outcome(PAUSED if self.clock() < runs_out_at else OUT_OF_TIME, seconds)
        return Outcome() if self.is_cancelled() else Outcome(OUT_OF_TIME, seconds)

    def _run_until(self, piece: Piece, limit: float) -> int | None:
        """The exit status, or None if the piece had to be stopped."""
        path = self.trial.log(piece)
        path.parent.mkdir(exist_ok=True)
        with path.open("ab" if piece.resumes else "wb") as log:
            process = subprocess.Popen(
                piece.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | self.environment,
                preexec_fn=_lead_a_group,
            )
        while process.poll() is None and self.clock() < limit and not self.is_cancelled():
            time.sleep(0.05)
        was_stopped = process.returncode is None
        exit_status = _end(process, may_save=was_stopped and piece.resumes)
        return None if was_stopped and exit_status in _STOPPED else exit_status
