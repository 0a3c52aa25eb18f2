"""One attempt at training a model: what is trained, and on what."""

from dataclasses import dataclass, field
from pathlib import Path

from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.settings import Training


@dataclass(frozen=True)
class Machine:
    """What may differ from one attempt to the next."""

    device: str
    processes: int
    precision: str  # fp32, bf16 or fp16; or mixed, for the fastest that the device has
    save_seconds: float
    pass_tokens: int = 0  # by default a batch on a CPU, and as much of an update as fits a GPU


@dataclass(frozen=True)
class Attempt:
    name: str
    folder: ModelFolder
    binaries: list[Path]
    sentencepiece: Path | None  # a hub model brings its tokenizer
    training: Training
    machine: Machine
    heartbeat: Path | None = None
    course: str = ""  # see `continuing.Reached`
    start_files: list[Path] = field(default_factory=list)  # in the order of that model's card
    tensorboard: Path | None = None
