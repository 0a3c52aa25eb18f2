"""One attempt at training a model: what is trained, and on what."""

from dataclasses import dataclass
from pathlib import Path

from isomt.specs import Training
from isomt.translation.model_folder import ModelFolder


@dataclass(frozen=True)
class Run:
    name: str
    folder: ModelFolder
    binaries: list[Path]
    sentencepiece: Path
    training: Training
    device: str = "cpu"
    processes: int = 1
    fp16: bool = False
    save_seconds: float = 900
