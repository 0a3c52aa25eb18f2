"""Where the Multi30k group's files lie in the trial's folder."""

from dataclasses import dataclass
from pathlib import Path

from trial.recipe import Model


@dataclass(frozen=True)
class Layout:
    folder: Path

    @property
    def store(self) -> Path:
        return self.folder / "store"

    def text(self, split: str, pair: str) -> Path:
        return self.folder / "text" / f"{split}.{pair}.tsv.zst"

    def of(self, model: Model) -> Path:
        return self.folder / "models" / model.name

    def binaries(self, model: Model) -> list[Path]:
        return [self.of(model) / "binaries" / pair for pair in model.pairs]

    def files(self, model: Model) -> list[Path]:
        return [self.of(model) / name for name in ("checkpoint.pt", "spm.model", "dict.txt")]
