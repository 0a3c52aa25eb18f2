"""One of a training's processes: its device, its signals, and how it meets the others."""

import inspect
import signal
import sys
from contextlib import nullcontext
from pathlib import Path

import torch
import torch.distributed

from isomt.jobs.devices import require_device
from isomt.jobs.imports import import_heavy
from isomt.jobs.signals import INTERRUPTED_STATUS
from isomt.translation.fast_cpu import tuned_for_training
from isomt.translation.training.attempt import Attempt
from isomt.translation.training.loop import TrainingLoop
from isomt.translation.training.team import Team
from isomt.translation.training.validation import Interrupted

# Imported on demand, since each library is in an env of its own.
_TRAINABLES = {
    "fairseq": ("isomt.translation.fairseq_models.training.trainable", "FairseqTrainable"),
    "huggingface": ("isomt.translation.hub_models.training.trainable", "HubTrainable"),
}


def _spare_the_compiler() -> None:
    """An optimiser imports it only to switch it off, which takes 1.5 seconds and 60 MB."""
    for name in ("add_param_group", "state_dict", "load_state_dict"):
        setattr(torch.optim.Optimizer, name, inspect.unwrap(getattr(torch.optim.Optimizer, name)))


def train_as(rank: int, attempt: Attempt, meeting_place: Path | None = None) -> None:
    _spare_the_compiler()
    module, name = _TRAINABLES[attempt.training.kind]
    build = getattr(import_heavy(module), name)
    team = Team(rank, attempt.machine.processes)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: team.signals.append(received))
    require_device(attempt.machine.device, team.size, rank)
    if team.size > 1:
        if attempt.machine.device == "cpu":
            torch.set_num_threads(1)  # each has one of the job's cores
        backend = "cpu:gloo,cuda:nccl" if attempt.machine.device == "cuda" else "gloo"
        # Not a file:// address, in which PyTorch misreads a space or an @.
        store = torch.distributed.FileStore(str(meeting_place), team.size)
        torch.distributed.init_process_group(backend, store=store, world_size=team.size, rank=rank)
    try:
        with tuned_for_training() if attempt.machine.device == "cpu" else nullcontext():
            TrainingLoop(attempt, team, build).run_to_end()
    except Interrupted:
        sys.exit(INTERRUPTED_STATUS)
    if attempt.machine.processes > 1:  # not after a failure, when the others may never answer
        torch.distributed.destroy_process_group()
