"""Telling an encoder, such as BERT, from a language model: transformers loads both as causal."""

from typing import Any

import torch
import transformers

_SAME_TOKENS, _TOKENS = 2, 8
# Of the change at the replaced tokens. A causal model shows rounding at most, and XLM-R shows 0.18.
_LEAST_CHANGE = 1e-3
_ROUNDING_STEPS = 4


def is_an_encoder(config: Any) -> bool:
    """By its settings. `reads_ahead` finds the encoders that are built as language models."""
    is_masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    return is_masked and not (config.is_encoder_decoder or getattr(config, "is_decoder", False))


@torch.no_grad()
def reads_ahead(model: Any) -> bool:
    """Whether later tokens change the states of earlier ones.

    Only the first layer counts: in deeper ones, rounding can send a token to another expert.
    """
    first = model.get_input_embeddings().weight.size(0) // 4  # special tokens are at either end
    ids = torch.arange(first, first + _TOKENS)[None]
    other_ending = torch.cat([ids[:, :_SAME_TOKENS], ids[:, _SAME_TOKENS:] + _TOKENS], dim=1)
    before, after = (
        model(row.to(model.device), output_hidden_states=True, use_cache=False).hidden_states[1]
        for row in (ids, other_ending)
    )
    change = (after.float() - before.float()).norm(dim=-1)
    tolerance = max(_LEAST_CHANGE, _ROUNDING_STEPS * torch.finfo(model.dtype).eps)
    return bool(change[..., :_SAME_TOKENS].mean() > tolerance * change[..., _SAME_TOKENS:].mean())
