"""When a failed job is tried again: never for bad input, and for as long as training advances."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from isomt.job import PROGRESS_MARK, STOPPED_MARK

_TRAINING_ATTEMPTS_WITHOUT_PROGRESS = 2
_OTHER_ATTEMPTS = 3


@dataclass
class RetryPolicy:
    _last_progress: dict[Path, tuple[str, int]] = field(default_factory=dict)

    def should_retry(self, log: Path, attempt: int, is_training: bool) -> bool:
        text = log.read_text(errors="replace") if log.exists() else ""
        if re.search(f"^{STOPPED_MARK}", text, re.MULTILINE):
            return False
        if not is_training:
            return attempt < _OTHER_ATTEMPTS
        saved, at_attempt = self._last_progress.get(log, ("", 0))
        marks = re.findall(rf"^{PROGRESS_MARK} (\d+)$", text, re.MULTILINE)
        if marks and marks[-1] != saved:
            self._last_progress[log], at_attempt = (marks[-1], attempt), attempt
        return attempt - at_attempt < _TRAINING_ATTEMPTS_WITHOUT_PROGRESS


def install_retry_policy(job_class: type) -> None:
    """Snakemake's `retries` is a fixed count, which it reads from this property after a failure."""
    policy = RetryPolicy()

    def restart_times(job: object) -> int:
        logs, attempt, rule = (getattr(job, name) for name in ("log", "attempt", "rule"))
        again = logs and policy.should_retry(Path(logs[0]), attempt, rule.name == "train_model")
        return int(attempt) if again else 0

    job_class.restart_times = property(restart_times)  # type: ignore[attr-defined]
