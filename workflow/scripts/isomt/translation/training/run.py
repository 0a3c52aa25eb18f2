"""One attempt at training a model: what is trained, and on what."""

from dataclasses import dataclass
from pathlib import Path

from isomt.specs import Training
from isomt.translation.model_folder import ModelFolder


@dataclass(frozen=True)
class Machine:
    """What may differ from one attempt to the next."""

    device: str
    processes: int
    fp16: bool
    save_seconds: float


@dataclass(frozen=True)
class Run:
    name: str
    folder: ModelFolder
    binaries: list[Path]
    sentencepiece: Path
    training: Training
    machine: Machine
    heartbeat: Path | None = None
