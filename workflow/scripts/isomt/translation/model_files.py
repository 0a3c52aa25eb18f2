"""A model on disk, and loading it. The planner reads this file too, so PyTorch is loaded late."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from isomt.jobs.contents import content_of
from isomt.jobs.imports import import_heavy
from isomt.specs import canonical
from isomt.storage.digests import digest

if TYPE_CHECKING:
    from isomt.translation.translator import Translator

# Imported on demand, since each library is in an env of its own.
_LOADERS = {
    "fairseq": "isomt.translation.fairseq_models.from_checkpoint",
    "huggingface": "isomt.translation.hub_models.from_folder",
}
_READ_BY_TRANSFORMERS = (
    *("*.safetensors", "pytorch_model*.bin", "*.index.json", "*config.json", "*.model", "*.spm"),
    *(
        "tokenizer.json",
        "*tokens*.json",
        "*vocab*.json",
        "vocab.txt",
        "merges.txt",
        "chat_template.*",
    ),
)
_last_loaded: dict[str, "Translator"] = {}


@dataclass(frozen=True)
class UserCode:
    """A folder of the user's own fairseq architectures."""

    folder: str
    digest: str


@dataclass(frozen=True)
class ModelCard:
    """How to load a model. `files` gives the role of each path that the job is handed."""

    name: str
    kind: Literal["fairseq", "huggingface"]
    files: list[str]
    extra_symbols: list[str] = field(default_factory=list)
    language_tags: list[str] = field(default_factory=list)
    user_code: UserCode | None = None
    dtype: str = "float32"
    chat: bool | None = None
    declared_at: str | None = None

    @property
    def setting(self) -> str:
        """Where in the config a fault of it is mended."""
        return self.declared_at or f"imported.{self.name}"


def weights_digest(path: Path) -> str | None:
    """Of a hub model's folder, only of what loading reads: people work in such folders."""
    if not path.is_dir():
        return content_of(path)
    files = {file for pattern in _READ_BY_TRANSFORMERS for file in path.glob(pattern)}
    return digest({file.name: content_of(file) for file in files})


def load_translator(card: ModelCard, files: list[Path], device: str) -> "Translator":
    """With dropout off, and in float32 unless the card says otherwise."""
    devices = import_heavy("isomt.jobs.devices")
    devices.require_device(device)
    devices.use_full_float32()
    by_role = dict(zip(card.files, files, strict=True))
    translator: Translator = import_heavy(_LOADERS[card.kind]).load(card, by_role, device)
    return translator


@dataclass(frozen=True)
class ModelFiles:
    files: list[Path]
    card: ModelCard

    def load(self, device: str) -> "Translator":
        """The jobs that share a process load their model once."""
        stamps = [(str(path), path.stat().st_ctime_ns) for path in self.files]
        if (key := digest([canonical(self.card), stamps, device])) not in _last_loaded:
            _last_loaded.clear()
            _last_loaded[key] = load_translator(self.card, self.files, device)
        return _last_loaded[key]
