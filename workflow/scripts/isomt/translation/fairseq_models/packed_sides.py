"""The tokens of several batches in one matrix, and their way to attention's shapes and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from isomt.translation.fairseq_models.subwords import PAD
from isomt.translation.fast_cpu import VECTOR

_LENGTHS_IN_A_GROUP = 8


class _Reordered(torch.autograd.Function):
    """`index_select` both ways. Autograd's own way back adds rows up, which is slower."""

    @staticmethod
    def forward(
        context: Any,
        rows: torch.Tensor,
        there: torch.Tensor,
        back: torch.Tensor,
        unused: torch.Tensor | None,
    ) -> torch.Tensor:
        context.back, context.unused = back, unused
        return rows.index_select(0, there)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        rows = gradient.index_select(0, context.back)
        if context.unused is not None:
            rows.index_fill_(0, context.unused, 0)
        return rows, None, None, None


@dataclass(frozen=True)
class _Order:
    """Of the heads' vectors: by token, and by part, group, sentence, head and position."""

    to_groups: torch.Tensor  # padding repeats the first vector, and is masked
    to_tokens: torch.Tensor
    padding: torch.Tensor


def groups_of_like_length(targets: list[np.ndarray], device: torch.device) -> np.ndarray:
    """For each sentence, the group with which attention pads it. On a GPU that is its batch."""
    batch = np.repeat(np.arange(len(targets)), [len(rows) for rows in targets])
    if device.type != "cpu":
        return batch
    lengths = np.concatenate([(rows != PAD).sum(axis=1) for rows in targets])
    bands = -(-lengths.clip(min=VECTOR) // _LENGTHS_IN_A_GROUP)
    return np.unique(batch * (bands.max() + 1) + bands, return_inverse=True)[1]


class PackedSide:
    """The sources or the targets of a pass."""

    def __init__(self, batches: list[np.ndarray], groups: np.ndarray, device: torch.device) -> None:
        self._device = device
        lengths = np.concatenate([(batch != PAD).sum(axis=1) for batch in batches])
        self._sentence, self._position = (np.arange(lengths.max()) < lengths[:, None]).nonzero()
        self.ids = self._on_device(np.concatenate([batch[batch != PAD] for batch in batches]))
        self.positions = self._on_device(self._position + PAD + 1)
        self._members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
        narrowest = VECTOR if device.type == "cpu" else 1  # see `fast_cpu.softmax`
        self._is_real = [
            np.arange(max(narrowest, lengths[members].max())) < lengths[members, None]
            for members in self._members
        ]
        self.masks = [
            None if is_real.all() else self._on_device(is_real[:, None, None, :])
            for is_real in self._is_real
        ]
        self._orders: dict[tuple[int, int], _Order] = {}

    def _on_device(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device, non_blocking=True)

    def _order(self, parts: int, heads: int) -> _Order:
        if (parts, heads) not in self._orders:
            first_of_head, in_a_part = np.empty((self._sentence[-1] + 1, heads), np.int64), 0
            for members, is_real in zip(self._members, self._is_real, strict=True):
                rank = np.arange(len(members) * heads).reshape(-1, heads)
                first_of_head[members] = in_a_part + rank * is_real.shape[1]
                in_a_part += is_real.size * heads
            places = first_of_head[self._sentence] + self._position[:, None]
            to_tokens = (places[:, None] + np.arange(parts)[:, None] * in_a_part).ravel()
            to_groups = np.full(parts * in_a_part, -1)
            to_groups[to_tokens] = np.arange(len(to_tokens))
            arrays = to_groups.clip(0), to_tokens, np.flatnonzero(to_groups < 0)
            self._orders[parts, heads] = _Order(*map(self._on_device, arrays))
        return self._orders[parts, heads]

    def padded(self, tokens: torch.Tensor, parts: int, heads: int) -> torch.Tensor:
        """[token, parts * heads * dimension] as [part, vector, dimension]."""
        order, size = self._order(parts, heads), tokens.size(1) // (parts * heads)
        vectors = _Reordered.apply(tokens.view(-1, size), order.to_groups, order.to_tokens, None)
        return vectors.view(parts, -1, size)

    def by_group(self, part: torch.Tensor, heads: int) -> list[torch.Tensor]:
        """Views of one part, as [sentence, head, position, dimension]."""
        pieces = part.split([is_real.size * heads for is_real in self._is_real])
        return [
            piece.view(len(is_real), heads, -1, part.size(1))
            for piece, is_real in zip(pieces, self._is_real, strict=True)
        ]

    def unpadded(self, part: torch.Tensor, heads: int) -> torch.Tensor:
        order = self._order(1, heads)
        tokens = _Reordered.apply(part, order.to_tokens, order.to_groups, order.padding)
        return tokens.view(len(self.ids), -1)
