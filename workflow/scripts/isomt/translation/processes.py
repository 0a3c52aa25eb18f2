"""One training process for each device, and how they agree to stop."""

import ctypes
import multiprocessing
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import torch
import torch.distributed

from isomt.devices import require_device
from isomt.errors import IsomtError
from isomt.job import STOPPED_MARK
from isomt.translation.loop import Interrupted, Run, TrainingLoop

__all__ = ["Run", "train"]

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, which zeroes it again on every update."""
    with suppress(OSError, AttributeError):
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 30)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def _train_as(rank: int, run: Run, meeting_place: str) -> None:
    signalled: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: signalled.append(received))
    if run.device == "cuda":
        torch.cuda.set_device(rank)
    else:
        _keep_freed_memory()
    if run.processes > 1:
        backend = "nccl" if run.device == "cuda" else "gloo"
        torch.distributed.init_process_group(
            backend, meeting_place, world_size=run.processes, rank=rank
        )

    def stop_requested() -> bool:
        if run.processes == 1:
            return bool(signalled)
        votes = torch.tensor(len(signalled), device=run.device)
        torch.distributed.all_reduce(votes)
        return bool(votes)

    try:
        TrainingLoop(run, rank, stop_requested).run_to_end()
    except Interrupted:
        sys.exit(128 + signal.SIGTERM)
    if run.processes > 1:  # not after a failure, when the others may never answer
        torch.distributed.destroy_process_group()


def _help_as(rank: int, run: Run, meeting_place: str) -> None:
    """The first process only sees a broken connection, so the cause is marked here."""
    try:
        _train_as(rank, run, meeting_place)
    except IsomtError as error:
        sys.exit(f"{STOPPED_MARK} {error}")


def train(run: Run) -> None:
    require_device(run.device, run.processes)
    with tempfile.TemporaryDirectory() as folder:
        meeting_place = (Path(folder) / "processes").as_uri()
        helpers = [
            multiprocessing.get_context("spawn").Process(
                target=_help_as, args=(rank, run, meeting_place), daemon=True
            )
            for rank in range(1, run.processes)
        ]
        for helper in helpers:
            helper.start()
        try:
            _train_as(0, run, meeting_place)
        finally:
            for helper in helpers:
                helper.join(timeout=5)
                helper.kill()
