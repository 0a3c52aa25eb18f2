"""A fine-tuned hub model as a plain transformers folder, with any adapters merged in."""

from dataclasses import replace
from pathlib import Path

from isomt.storage.files import write_text
from isomt.translation.hub_models.family import HubFamily
from isomt.translation.model_files import ModelFiles
from isomt.translation.stored_model import StoredModel

_WITH_TRANSFORMERS = """In transformers, `{loader}.from_pretrained` loads this folder. These are the
prompts that it was trained on, with their special tokens:

{prompts}
"""


def export(stored: StoredModel, folder: Path) -> None:
    translator = replace(stored.model, card=replace(stored.model.card, dtype="float32")).load("cpu")
    assert isinstance(translator, HubFamily)
    prompts = (f"    {way.pair}: {translator.prompt_used(way)!r}" for way in stored.directions)
    words = {"loader": translator.auto_class.__name__, "prompts": "\n".join(prompts)}
    write_text(folder / "README.md", stored.introduction(_WITH_TRANSFORMERS.format(**words)))
    translator.model.save_pretrained(folder)
    translator.tokenizer.save_pretrained(folder)
    card = replace(translator.card, files=["folder"])
    replace(stored, model=ModelFiles([folder], card), digests=[]).write(folder)
