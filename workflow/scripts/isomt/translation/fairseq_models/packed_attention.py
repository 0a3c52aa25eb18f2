"""fairseq's attention, for the packed tokens of a pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional

from isomt.translation.fairseq_models.packed_sides import PackedSide


def project(states: torch.Tensor, *linears: Any) -> torch.Tensor:
    weights = torch.cat([linear.weight for linear in linears])
    return functional.linear(states, weights, torch.cat([linear.bias for linear in linears]))


@dataclass(frozen=True)
class Attention:
    module: Any
    queries: PackedSide
    keys: PackedSide
    encoded: torch.Tensor | None = None  # for attention to the source
    is_causal: bool = False  # which also hides the padding, on the right

    def __call__(self, states: torch.Tensor) -> torch.Tensor:
        module, heads = self.module, self.module.num_heads
        if self.encoded is None:
            all_three = project(states, module.q_proj, module.k_proj, module.v_proj)
            padded = [self.queries.padded(all_three, 3, heads)]
        else:
            both = project(self.encoded, module.k_proj, module.v_proj)
            asked = self.queries.padded(module.q_proj(states), 1, heads)
            padded = [asked, self.keys.padded(both, 2, heads)]
        dropout = module.dropout_module.p if module.training else 0.0
        if states.is_cpu and not dropout:
            attended = _OnACpu.apply(self, *padded)
        else:
            groups = [
                functional.scaled_dot_product_attention(*group, mask, dropout, self.is_causal)
                for group, mask in zip(self.groups(padded), self.masks, strict=True)
            ]
            attended = torch.cat([group.flatten(0, 2) for group in groups])
        return module.out_proj(self.queries.unpadded(attended, heads))

    @property
    def masks(self) -> list[torch.Tensor | None]:
        return [None if self.is_causal else mask for mask in self.keys.masks]

    def groups(self, padded: Sequence[torch.Tensor]) -> Iterator[tuple[torch.Tensor, ...]]:
        """Each group's queries, keys and values."""
        parts = (part for tensor in padded for part in tensor.unbind())
        sides = zip((self.queries, self.keys, self.keys), parts, strict=True)
        return zip(
            *(side.by_group(part, self.module.num_heads) for side, part in sides), strict=True
        )


class _OnACpu(torch.autograd.Function):
    """PyTorch's kernel is made for long sequences, and takes twice as long on sentences.

    Each group's results go straight to their place, which autograd would copy them to.
    """

    @staticmethod
    def forward(context: Any, attention: Attention, *padded: torch.Tensor) -> torch.Tensor:
        attended, weights = torch.empty_like(padded[0][0]), []
        places = attention.queries.by_group(attended, attention.module.num_heads)
        groups = zip(attention.groups(padded), attention.masks, places, strict=True)
        for (query, key, value), mask, place in groups:
            scores = (query @ key.mT).mul_(attention.module.scaling)
            if attention.is_causal:
                scores += torch.full(scores.shape[2:], -torch.inf).triu_(1)
            elif mask is not None:
                scores += torch.where(mask, 0, -torch.inf)
            weights.append(scores.softmax(dim=3))
            torch.matmul(weights[-1], value, out=place)
        context.attention, context.inputs = attention, len(padded)
        context.save_for_backward(*padded, *weights)
        return attended

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        attention, saved = context.attention, context.saved_tensors
        padded, weights = saved[: context.inputs], saved[context.inputs :]
        gradients = [torch.empty_like(tensor) for tensor in padded]
        arriving = attention.queries.by_group(gradient, attention.module.num_heads)
        for (query, key, value), (of_query, of_key, of_value), shares, of_output in zip(
            attention.groups(padded), attention.groups(gradients), weights, arriving, strict=True
        ):
            torch.matmul(shares.mT, of_output, out=of_value)
            of_scores = torch._softmax_backward_data(of_output @ value.mT, shares, 3, shares.dtype)
            of_scores *= attention.module.scaling
            torch.matmul(of_scores, key, out=of_query)
            torch.matmul(of_scores.mT, query, out=of_key)
        return None, *gradients
