"""A training pass of fairseq's plain transformer, over several batches at once.

The weights and the arithmetic are fairseq's. But the tokens of all batches lie in one matrix
without padding, queries, keys and values come from one product, and nothing waits for the device.
Only attention sees padding.
"""

from collections.abc import Callable
from typing import Any

import torch
from fairseq.models.transformer import TransformerModel
from fairseq.modules import SinusoidalPositionalEmbedding
from torch.nn import functional

from isomt.specs import Json
from isomt.translation.fairseq_models import language_layers
from isomt.translation.fairseq_models.packed_attention import Attention
from isomt.translation.fairseq_models.packed_sides import PackedSide, groups_of_like_length

Block = Callable[[torch.Tensor], torch.Tensor]

# Settings that add to the forward pass below, which then does not apply.
_ADDITIONS = (
    *("encoder_layerdrop", "decoder_layerdrop", "quant_noise_pq", "quant_noise_scalar"),
    *("no_cross_attention", "cross_self_attention", "no_token_positional_embeddings"),
    *("checkpoint_activations", "offload_activations"),
    *("scale_attn", "scale_heads", "scale_fc", "scale_resids"),
    *("encoder_xformers_att_config", "decoder_xformers_att_config"),
)


def can_pack(model: Any) -> bool:
    if type(model) is not TransformerModel or language_layers.layers_in(model):
        return False
    is_projected = model.decoder.project_in_dim or model.decoder.project_out_dim
    return not is_projected and not any(getattr(model.args, key, None) for key in _ADDITIONS)


def _residual(layer: Any, norm: Any, block: Block, states: torch.Tensor) -> torch.Tensor:
    if layer.normalize_before:
        return states + layer.dropout_module(block(norm(states)))
    return norm(states + layer.dropout_module(block(states)))


def _feed_forward(layer: Any, states: torch.Tensor) -> torch.Tensor:
    def block(read: torch.Tensor) -> torch.Tensor:
        return layer.fc2(layer.activation_dropout_module(layer.activation_fn(layer.fc1(read))))

    return _residual(layer, layer.final_layer_norm, block, states)


def embedded(stack: Any, ids: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    table = stack.embed_positions
    if isinstance(table, SinusoidalPositionalEmbedding):
        table.weights = table.weights.to(ids.device)
        placed = table.weights.index_select(0, positions)
    else:
        placed = functional.embedding(positions, table.weight)
    states = torch.add(placed, stack.embed_tokens(ids), alpha=stack.embed_scale)
    if stack.layernorm_embedding is not None:
        states = stack.layernorm_embedding(states)
    return stack.dropout_module(states)


def encode(model: Any, source: PackedSide) -> torch.Tensor:
    states = embedded(model.encoder, source.ids, source.positions)
    for layer in model.encoder.layers:
        to_itself = Attention(layer.self_attn, source, source)
        states = _feed_forward(
            layer, _residual(layer, layer.self_attn_layer_norm, to_itself, states)
        )
    return model.encoder.layer_norm(states) if model.encoder.layer_norm else states


def decoder_layer(
    layer: Any, to_itself: Block, to_source: Block, states: torch.Tensor
) -> torch.Tensor:
    states = _residual(layer, layer.self_attn_layer_norm, to_itself, states)
    return _feed_forward(layer, _residual(layer, layer.encoder_attn_layer_norm, to_source, states))


def target_states(model: Any, batches: list[Json], device: torch.device) -> torch.Tensor:
    """What the output layer reads, as [target token, dimension]."""
    sources, targets = (
        [batch["net_input"][key].numpy() for batch in batches]
        for key in ("src_tokens", "prev_output_tokens")
    )
    groups = groups_of_like_length(targets, device)
    source, target = PackedSide(sources, groups, device), PackedSide(targets, groups, device)
    encoded, states = encode(model, source), embedded(model.decoder, target.ids, target.positions)
    for layer in model.decoder.layers:
        to_itself = Attention(layer.self_attn, target, target, is_causal=True)
        to_source = Attention(layer.encoder_attn, target, source, encoded)
        states = decoder_layer(layer, to_itself, to_source, states)
    return model.decoder.layer_norm(states) if model.decoder.layer_norm else states
