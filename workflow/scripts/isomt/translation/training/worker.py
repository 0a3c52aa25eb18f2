"""One of a training's processes: its device, and how it agrees with the others to stop."""

import ctypes
import signal
import sys
from contextlib import suppress
from pathlib import Path

import torch
import torch.distributed

from isomt.devices import require_device
from isomt.signals import INTERRUPTED_STATUS
from isomt.translation.training.loop import Interrupted, TrainingLoop
from isomt.translation.training.run import Run

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, which zeroes it again on every update."""
    with suppress(OSError, AttributeError):
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 30)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def train_as(rank: int, run: Run, meeting_place: Path | None = None) -> None:
    signalled: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: signalled.append(received))
    require_device(run.machine.device, run.machine.processes, rank)
    if run.machine.device == "cpu":
        _keep_freed_memory()
    if run.machine.processes > 1:
        backend = "nccl" if run.machine.device == "cuda" else "gloo"
        # Not a file:// address, in which PyTorch misreads a space or an @.
        store = torch.distributed.FileStore(str(meeting_place), run.machine.processes)
        torch.distributed.init_process_group(
            backend, store=store, world_size=run.machine.processes, rank=rank
        )

    def stop_requested() -> bool:
        if run.machine.processes == 1:
            return bool(signalled)
        votes = torch.tensor(len(signalled), device=run.machine.device)
        torch.distributed.all_reduce(votes)
        return bool(votes)

    try:
        TrainingLoop(run, rank, stop_requested).run_to_end()
    except Interrupted:
        sys.exit(INTERRUPTED_STATUS)
    if run.machine.processes > 1:  # not after a failure, when the others may never answer
        torch.distributed.destroy_process_group()
