"""From a model's card and files to its translator."""

from pathlib import Path

from isomt.devices import require_device, use_full_float32
from isomt.imports import import_heavy
from isomt.specs import ModelCard
from isomt.translation.translator import Translator

# Imported on demand, since each library is in an env of its own.
_LOADERS = {
    "fairseq": "isomt.translation.fairseq_models.loading",
    "huggingface": "isomt.translation.hub_models.loading",
}


def load_translator(card: ModelCard, files: list[Path], device: str) -> Translator:
    """With dropout off, and in float32 unless the card says otherwise."""
    require_device(device)
    use_full_float32()
    by_role = dict(zip(card.files, files, strict=True))
    translator: Translator = import_heavy(_LOADERS[card.kind]).load(card, by_role, device)
    return translator
