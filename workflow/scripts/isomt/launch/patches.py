"""Mends for faults of Snakemake 9.27 and its SLURM plugin."""

import shlex
import time
from pathlib import Path
from typing import Any


def keep_other_runs_locks(persistence_class: Any) -> None:
    """A run that ends deletes the locks of all live ones. Only `--unlock` should."""

    def unlock_own(persistence: Any) -> None:
        while persistence._lockfile:
            Path(persistence._lockfile.popitem()[1]).unlink(missing_ok=True)

    persistence_class.cleanup_locks = persistence_class._delete_locks
    persistence_class.unlock = unlock_own


def keep_one_timer(scheduler_class: Any) -> None:
    """Each finished job adds a timer that renews itself, until the scheduler never sleeps."""
    start_timer = scheduler_class._schedule_reevalutation

    def start_unless_pending(scheduler: Any, delay: int) -> None:
        if (now := time.monotonic()) >= getattr(scheduler, "_timer_due", now):
            scheduler._timer_due = now + delay
            start_timer(scheduler, delay)

    scheduler_class._schedule_reevalutation = start_unless_pending


def quote_python(executor_class: Any) -> None:
    """A job's command holds the path to Python unquoted, so a space in it fails every job."""
    unquoted = executor_class.get_python_executable
    executor_class.get_python_executable = lambda executor: shlex.quote(unquoted(executor))


def quote_conda(conda_class: Any) -> None:
    """The same fault, in the path to conda's `activate`."""
    unquoted = conda_class.bin_path
    conda_class.bin_path = lambda conda: shlex.quote(unquoted(conda))


def trust_conda(conda_class: Any) -> None:
    """Each cluster job would start conda four more times, to check what its run has checked."""
    conda_class._check = lambda conda: None
