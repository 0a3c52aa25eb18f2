"""From a model's folder to the family that runs it. No code of the model's own is run."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import transformers

from isomt.errors import IsomtError
from isomt.installation.declarations import subclasses_in
from isomt.translation import checkpoints
from isomt.translation.hub_models.adapters import apply_checkpoint
from isomt.translation.hub_models.embeddings import restore_embeddings
from isomt.translation.hub_models.encoders import reads_ahead
from isomt.translation.hub_models.families.decoder_only import CausalModel
from isomt.translation.hub_models.families.encoder import Encoder
from isomt.translation.hub_models.family import HubFamily
from isomt.translation.model_files import ModelCard

_LOCAL = {"local_files_only": True, "trust_remote_code": False}
_DROPOUTS = ("dropout", "dropout_rate", "resid_pdrop", "embd_pdrop", "attn_pdrop")
# All else, such as a repetition penalty, would make models' translations incomparable.
_KEPT_FOR_DECODING = (
    *("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id"),
    *("forced_bos_token_id", "forced_eos_token_id", "bad_words_ids"),
)


def _family_of(config: Any) -> type[HubFamily]:
    if config.model_type.startswith("gemma3n"):
        raise ValueError(
            "Gemma 3n carries four streams of states through its layers, so a layer has no one "
            "state to measure. Choose another model, such as Gemma 3."
        )
    families = subclasses_in(f"{__package__}.families", HubFamily)
    if config.model_type in families:  # before one that takes many types
        return families[config.model_type]
    for family in families.values():
        if family.recognises(config):
            return family
    raise ValueError(f"'{config.model_type}' is not among {', '.join(families)}")


def load(
    card: ModelCard, files: dict[str, Path], device: str, dropout: float | None = None
) -> HubFamily:
    """With a `checkpoint` among its files, as that fine-tuning left it."""
    # Its warnings on loading are about missing and tied weights, which are dealt with below.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder, fine_tuned = files["folder"], None
    if "checkpoint" in files:
        fine_tuned = checkpoints.load(files["checkpoint"])
        card = replace(card, chat=fine_tuned["chat"])
    try:
        config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL)
        family = _family_of(config)
        if dropout is not None:
            config.update({key: dropout for key in _DROPOUTS if hasattr(config, key)})
        model, loaded = family.auto_class.from_pretrained(
            folder,
            config=config,
            dtype=getattr(torch, card.dtype),
            output_loading_info=True,
            **_LOCAL,
        )
        if config.is_encoder_decoder:
            restore_embeddings(model, folder)
        model = model.eval().to(device)
        if family is CausalModel and reads_ahead(model):
            family, model = Encoder, model.base_model
        unused = ("pooler.", "lm_head.") if family is Encoder else ()
        missing = sorted(key for key in loaded["missing_keys"] if not key.startswith(unused))
        if missing:  # transformers would fill them with noise
            raise ValueError(f"it has no weights for {', '.join(missing[:3])}")
        if fine_tuned:
            apply_checkpoint(model, fine_tuned)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
    except (OSError, ValueError, ImportError) as error:
        raise IsomtError(f"{card.setting}: {folder} cannot be used: {error}") from None
    if family is not Encoder:
        model.generation_config = transformers.GenerationConfig(
            **{key: getattr(model.generation_config, key) for key in _KEPT_FOR_DECODING}
        )
    return family(card, model, tokenizer)
