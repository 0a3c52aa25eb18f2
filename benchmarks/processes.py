"""Running a command or a function, and what it cost."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RELEASED = "ab4a04c"


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_gigabytes: float  # of the largest single process
    output: str


def run(*command: object, **options: Any) -> Cost:
    started = time.monotonic()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(output[-3000:])
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - started, cpu_seconds, usage.ru_maxrss * 1024 / 1e9, output)


def cpu_time() -> float:
    """Of this process, and of its children that have ended."""
    return sum(os.times()[:4])


def timed(work: Callable[[], Any], clock: Callable[[], float] = cpu_time) -> tuple[Any, float]:
    before = clock()
    return work(), clock() - before


def released_checkout(folder: Path) -> Path:
    """The last release, from this repository's history."""
    run("git", "clone", "--quiet", Path(__file__).resolve().parents[1], folder)
    run("git", "-C", folder, "checkout", "--quiet", RELEASED)
    return folder
