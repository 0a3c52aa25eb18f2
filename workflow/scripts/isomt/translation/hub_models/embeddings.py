"""An encoder-decoder's embeddings and output layer, as its files have them.

transformers fills whichever of these a checkpoint lacks from any other, and reports no missing key.
MADLAD-400 holds only the decoder's embeddings and the output layer, and its encoder gets the
latter. For T5 and its kin, transformers also overrules `tie_word_embeddings: false`.
"""

from pathlib import Path
from typing import Any

import torch
from transformers.modeling_utils import load_state_dict

from isomt.storage.files import read_json

_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")  # in transformers' order of preference


def _stored_names(folder: Path) -> set[str]:
    for file in _WEIGHT_FILES:
        if (folder / file).exists():
            return set(load_state_dict(str(folder / file), map_location="meta"))
        if (index := folder / f"{file}.index.json").exists():
            return set(read_json(index)["weight_map"])
    raise ValueError(f"it has no {' or '.join(_WEIGHT_FILES)}")


def restore_embeddings(model: Any, folder: Path) -> None:
    head = model.get_output_embeddings()
    head_name = next(f"{name}.weight" for name, module in model.named_modules() if module is head)
    ties = model.get_expanded_tied_weights_keys(all_submodels=True)
    if head_name not in ties:
        return
    shared = ties[head_name]
    tables = [shared, *(name for name in ties if ties[name] == shared and name != head_name)]
    stored = _stored_names(folder)
    stored |= {f"{model.base_model_prefix}.{name}" for name in stored}
    stored_tables = [name for name in tables if name in stored]
    if read_json(folder / "config.json").get("tie_word_embeddings") is False:
        if not stored_tables or head_name not in stored:
            raise ValueError(
                f"it has no weights for {head_name if stored_tables else shared}. If its output "
                "layer is its embeddings, set `tie_word_embeddings` to true in its config.json"
            )
        model.config.tie_word_embeddings = False  # or umT5 would scale its logits down
    if not stored_tables:
        return
    embeddings = model.get_parameter(stored_tables[0])
    for name in tables:
        # Equal copies are joined, so that they count once among the parameters.
        if name not in stored or torch.equal(model.get_parameter(name), embeddings):
            model.get_submodule(name.removesuffix(".weight")).weight = embeddings
