"""One of a training's processes: its device, its signals, and how it meets the others."""

import ctypes
import signal
import sys
from contextlib import suppress
from pathlib import Path

import torch
import torch.distributed

from isomt.jobs.devices import require_device
from isomt.jobs.imports import import_heavy
from isomt.jobs.signals import INTERRUPTED_STATUS
from isomt.translation.fairseq_models.training.trainable import FairseqTrainable
from isomt.translation.training.attempt import Attempt
from isomt.translation.training.loop import TrainingLoop
from isomt.translation.training.team import Team
from isomt.translation.training.validation import Interrupted

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, which zeroes it again on every update."""
    with suppress(OSError, AttributeError):
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 30)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def train_as(rank: int, attempt: Attempt, meeting_place: Path | None = None) -> None:
    import_heavy("torch._dynamo")  # which any optimiser imports
    team = Team(rank, attempt.machine.processes)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: team.signals.append(received))
    require_device(attempt.machine.device, team.size, rank)
    if attempt.machine.device == "cpu":
        _keep_freed_memory()
    if team.size > 1:
        backend = "cpu:gloo,cuda:nccl" if attempt.machine.device == "cuda" else "gloo"
        # Not a file:// address, in which PyTorch misreads a space or an @.
        store = torch.distributed.FileStore(str(meeting_place), team.size)
        torch.distributed.init_process_group(backend, store=store, world_size=team.size, rank=rank)
    try:
        TrainingLoop(attempt, team, FairseqTrainable).run_to_end()
    except Interrupted:
        sys.exit(INTERRUPTED_STATUS)
    if attempt.machine.processes > 1:  # not after a failure, when the others may never answer
        torch.distributed.destroy_process_group()
