"""A training pass of fairseq's plain transformer, over several batches at once.

The weights and the arithmetic are fairseq's. But the tokens of all batches lie in one matrix
without padding, queries, keys and values come from one product, and nothing waits for the device.
Only attention sees batches.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from fairseq.models.transformer import TransformerModel
from fairseq.modules import SinusoidalPositionalEmbedding
from torch.nn import functional

from isomt.specs import Json
from isomt.translation.fairseq_models.subwords import PAD

# Settings that add to the forward pass below, which then does not apply.
_ADDITIONS = (
    *("encoder_layerdrop", "decoder_layerdrop", "quant_noise_pq", "quant_noise_scalar"),
    *("no_cross_attention", "cross_self_attention", "no_token_positional_embeddings"),
    *("checkpoint_activations", "offload_activations", "isomt_language_layers"),
    *("scale_attn", "scale_heads", "scale_fc", "scale_resids"),
    *("encoder_xformers_att_config", "decoder_xformers_att_config"),
)


def can_pack(model: Any) -> bool:
    if type(model) is not TransformerModel:
        return False
    is_projected = model.decoder.project_in_dim or model.decoder.project_out_dim
    return not is_projected and not any(getattr(model.args, key, None) for key in _ADDITIONS)


class _Side:
    """The sources or the targets of a pass."""

    def __init__(self, batches: list[np.ndarray], device: torch.device) -> None:
        def on_device(array: np.ndarray) -> torch.Tensor:
            return torch.from_numpy(array).to(device, non_blocking=True)

        reals = [batch != PAD for batch in batches]
        real = np.concatenate([is_real.ravel() for is_real in reals])
        positions = np.concatenate([is_real.cumsum(axis=1).ravel() for is_real in reals])
        self.shapes = [batch.shape for batch in batches]
        self.ids = on_device(np.concatenate([batch.ravel() for batch in batches])[real])
        self.positions = on_device(positions[real] + PAD)
        self.masks = [
            None if is_real.all() else on_device(is_real[:, None, None, :]) for is_real in reals
        ]
        self._places = None if real.all() else on_device(np.flatnonzero(real))
        self._padded_rows = len(real)

    def by_batch(self, tokens: torch.Tensor, parts: int, heads: int) -> list[Any]:
        """For each batch, its `parts` as [sentence, head, position, dimension]."""
        if self._places is not None:
            padded = tokens.new_zeros(self._padded_rows, tokens.size(1))
            tokens = padded.index_copy_(0, self._places, tokens)
        sizes = [rows * width for rows, width in self.shapes]
        batches = tokens.split(sizes) if len(sizes) > 1 else [tokens]
        return [
            [part.transpose(1, 2) for part in batch.view(*shape, parts, heads, -1).unbind(2)]
            for batch, shape in zip(batches, self.shapes, strict=True)
        ]

    def joined(self, batches: list[torch.Tensor]) -> torch.Tensor:
        rows = [batch.transpose(1, 2).flatten(2).flatten(0, 1) for batch in batches]
        tokens = torch.cat(rows) if len(rows) > 1 else rows[0]
        return tokens if self._places is None else tokens.index_select(0, self._places)


def _project(states: torch.Tensor, *linears: Any) -> torch.Tensor:
    weights = torch.cat([linear.weight for linear in linears])
    return functional.linear(states, weights, torch.cat([linear.bias for linear in linears]))


def _attend(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    dropout: float,
    is_causal: bool,
) -> torch.Tensor:
    if query.is_cuda:
        return functional.scaled_dot_product_attention(query, key, value, mask, dropout, is_causal)
    # On a CPU that kernel is made for long sequences, and takes twice as long on sentences.
    scores = (query * query.size(3) ** -0.5) @ key.transpose(2, 3)
    if is_causal:
        scores += torch.full(scores.shape[2:], -torch.inf).triu(1)
    elif mask is not None:
        scores += torch.where(mask, 0, -torch.inf)
    return functional.dropout(scores.softmax(dim=3), dropout) @ value


@dataclass(frozen=True)
class _Attention:
    module: Any
    queries: _Side
    keys: _Side
    encoded: torch.Tensor | None = None  # for attention to the source
    is_causal: bool = False  # which also hides the padding, on the right

    def __call__(self, states: torch.Tensor) -> torch.Tensor:
        module, heads = self.module, self.module.num_heads
        if self.encoded is None:
            all_three = _project(states, module.q_proj, module.k_proj, module.v_proj)
            batches = self.queries.by_batch(all_three, 3, heads)
        else:
            asked = self.queries.by_batch(module.q_proj(states), 1, heads)
            known = self.keys.by_batch(
                _project(self.encoded, module.k_proj, module.v_proj), 2, heads
            )
            batches = [query + others for query, others in zip(asked, known, strict=True)]
        dropout = module.dropout_module.p if module.training else 0.0
        attended = [
            _attend(query, key, value, None if self.is_causal else mask, dropout, self.is_causal)
            for (query, key, value), mask in zip(batches, self.keys.masks, strict=True)
        ]
        return module.out_proj(self.queries.joined(attended))


def _residual(
    layer: Any, norm: Any, block: Callable[[torch.Tensor], torch.Tensor], states: torch.Tensor
) -> torch.Tensor:
    if layer.normalize_before:
        return states + layer.dropout_module(block(norm(states)))
    return norm(states + layer.dropout_module(block(states)))


def _feed_forward(layer: Any, states: torch.Tensor) -> torch.Tensor:
    def block(read: torch.Tensor) -> torch.Tensor:
        return layer.fc2(layer.activation_dropout_module(layer.activation_fn(layer.fc1(read))))

    return _residual(layer, layer.final_layer_norm, block, states)


def _embedded(stack: Any, side: _Side) -> torch.Tensor:
    positions = stack.embed_positions
    if isinstance(positions, SinusoidalPositionalEmbedding):
        positions.weights = positions.weights.to(side.ids.device)
        placed = positions.weights.index_select(0, side.positions)
    else:
        placed = functional.embedding(side.positions, positions.weight)
    states = torch.add(placed, stack.embed_tokens(side.ids), alpha=stack.embed_scale)
    if stack.layernorm_embedding is not None:
        states = stack.layernorm_embedding(states)
    return stack.dropout_module(states)


def target_states(model: Any, batches: list[Json], device: torch.device) -> torch.Tensor:
    """What the output layer reads, as [target token, dimension]."""
    source, target = (
        _Side([batch["net_input"][key].numpy() for batch in batches], device)
        for key in ("src_tokens", "prev_output_tokens")
    )
    states = _embedded(model.encoder, source)
    for layer in model.encoder.layers:
        to_itself = _Attention(layer.self_attn, source, source)
        states = _feed_forward(
            layer, _residual(layer, layer.self_attn_layer_norm, to_itself, states)
        )
    encoded = model.encoder.layer_norm(states) if model.encoder.layer_norm else states

    states = _embedded(model.decoder, target)
    for layer in model.decoder.layers:
        to_itself = _Attention(layer.self_attn, target, target, is_causal=True)
        states = _residual(layer, layer.self_attn_layer_norm, to_itself, states)
        to_source = _Attention(layer.encoder_attn, target, source, encoded)
        states = _residual(layer, layer.encoder_attn_layer_norm, to_source, states)
        states = _feed_forward(layer, states)
    return model.decoder.layer_norm(states) if model.decoder.layer_norm else states
