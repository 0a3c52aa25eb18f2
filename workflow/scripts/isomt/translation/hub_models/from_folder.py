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
from isomt.translation.hub_models.encoders import has_only_an_encoders_class, reads_ahead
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
    families = subclasses_in(f"{__package__}.families", HubFamily)
    if config.model_type in families:  # before one that takes many types
        return families[config.model_type]
    for family in families.values():
        if family.recognises(config):
            return family
    raise ValueError(f"'{config.model_type}' is not among {', '.join(families)}")


def _encoder_refusal(config: Any) -> ValueError:
    return ValueError(
        f"this {config.model_type} model is an encoder, whose tokens attend to later ones, so it "
        "cannot write or score a translation. Set `huggingface` to an encoder-decoder or a "
        "decoder-only model."
    )


def load(
    card: ModelCard, files: dict[str, Path], device: str, dropout: float | None = None
) -> HubFamily:
    """With a `checkpoint` among its files, as that fine-tuning left it."""
    folder, fine_tuned = files["folder"], None
    if "checkpoint" in files:
        fine_tuned = checkpoints.load(files["checkpoint"])
        card = replace(card, chat=fine_tuned["chat"])
    try:
        config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL)
        if has_only_an_encoders_class(config):
            raise _encoder_refusal(config)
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
        # Before missing weights, since many encoders are saved without an output layer.
        if not config.is_encoder_decoder and reads_ahead(model):
            raise _encoder_refusal(config)
        if loaded["missing_keys"]:  # transformers would fill them with noise
            raise ValueError(
                f"it has no weights for {', '.join(sorted(loaded['missing_keys'])[:3])}"
            )
        if fine_tuned:
            apply_checkpoint(model, fine_tuned)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
    except (OSError, ValueError) as error:
        raise IsomtError(f"{card.setting}: {folder} cannot be used: {error}") from None
    model.generation_config = transformers.GenerationConfig(
        **{key: getattr(model.generation_config, key) for key in _KEPT_FOR_DECODING}
    )
    return family(card, model, tokenizer)
