"""A fine-tuned hub model as a plain transformers folder, with any adapters merged in."""

import shutil
from dataclasses import replace
from pathlib import Path

from isomt.storage.files import write_text
from isomt.translation.hub_models.family import HubFamily
from isomt.translation.model_files import ModelFiles
from isomt.translation.stored_model import StoredModel

_WITH_TRANSFORMERS = """It is a fine-tuned {kind} model, under the licences of its starting model
and of its training text. In transformers, `{loader}.from_pretrained` loads this folder.
These are the prompts that it was trained on. They hold their special tokens already, so pass
`add_special_tokens=False` to the tokenizer.

{prompts}
"""


def export(stored: StoredModel, folder: Path) -> None:
    translator = replace(stored.model, card=replace(stored.model.card, dtype="float32")).load("cpu")
    assert isinstance(translator, HubFamily)
    prompts = (f"    {way.pair}: {translator.prompt_used(way)!r}" for way in stored.directions)
    words = {"loader": translator.auto_class.__name__, "prompts": "\n".join(prompts)}
    words["kind"] = translator.model.config.model_type
    write_text(folder / "README.md", stored.introduction(_WITH_TRANSFORMERS.format(**words)))
    translator.model.save_pretrained(folder)
    translator.tokenizer.save_pretrained(folder)
    for weights in folder.glob("*.safetensors"):  # which that library lets only their owner read
        shutil.copymode(folder / "README.md", weights)
    card = replace(translator.card, files=["folder"])
    replace(stored, model=ModelFiles([folder], card), digests=[]).write(folder)
