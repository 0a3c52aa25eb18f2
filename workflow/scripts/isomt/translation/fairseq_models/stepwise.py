"""The next token's logits: through any fairseq decoder, or more directly for the plain one."""

from functools import partial
from typing import Any

import numpy as np
import torch

from isomt.specs import Json
from isomt.translation.fairseq_models import packed
from isomt.translation.fairseq_models.packed_attention import project
from isomt.translation.fairseq_models.packed_sides import PackedSide
from isomt.translation.fairseq_models.search import Decoding
from isomt.translation.fairseq_models.subwords import PAD
from isomt.translation.fast_cpu import softmax

_FIRST_ROOM = 32  # keys


class ThroughFairseq(Decoding):
    """With an encoder's output, or else after prompts of one length."""

    def __init__(self, model: Any, encoded: Any = None, prompts: torch.Tensor | None = None):
        self._model, self._encoded, self._prompts = model, encoded, prompts
        self.vocabulary_size = len(model.decoder.dictionary)
        self._cache: Json = {}
        if prompts is not None:  # fairseq's cache takes one token at a time
            for end in range(1, prompts.size(1) + 1):
                model.decoder.extract_features(prompts[:, :end], None, self._cache)

    def states(self, tokens: torch.Tensor) -> torch.Tensor:
        """These are the logits already, since a user's decoder may make them in any way."""
        if self._prompts is not None:
            tokens = torch.cat([self._prompts, tokens], dim=1)
        decoder = self._model.decoder
        return decoder(tokens, encoder_out=self._encoded, incremental_state=self._cache)[0][:, -1]

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        return states

    def go_on_with(self, rows: torch.Tensor, sentences: torch.Tensor | None) -> None:
        if self._prompts is not None:
            self._prompts = self._prompts[rows]
        else:
            self._encoded = self._model.encoder.reorder_encoder_out(self._encoded, rows)
        self._model.decoder.reorder_incremental_state_scripting(self._cache, rows)


def _attend(query: torch.Tensor, known: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
    """A sentence's hypotheses are the queries of one product, as [row, dimension]."""
    (keys, values), (_, sentences, heads, _, size) = known, known.shape
    queries = query.view(sentences, -1, heads, size).transpose(1, 2)
    scores = torch.add(hidden, queries @ keys.mT, alpha=size**-0.5)
    return (softmax(scores, dim=3) @ values).transpose(1, 2).reshape(query.shape)


def _by_head(rows: torch.Tensor, sentences: int, parts: int, heads: int) -> torch.Tensor:
    """As [part, sentence, head, position, dimension]."""
    size = rows.size(-1) // (parts * heads)
    return rows.view(sentences, -1, parts, heads, size).permute(2, 0, 3, 1, 4)


class _KeysAndValues:
    """Those of one attention, as [part, sentence, head, position, dimension], with room to grow."""

    def __init__(self, known: torch.Tensor) -> None:
        self._room, self._length = known, known.size(3)

    @property
    def known(self) -> torch.Tensor:
        return self._room[:, :, :, : self._length]

    def append(self, new: torch.Tensor) -> None:
        if (end := self._length + new.size(3)) > self._room.size(3):
            wider = new.new_empty(*new.shape[:3], 2 * max(end, _FIRST_ROOM), new.size(4))
            wider[:, :, :, : self._length], self._room = self.known, wider
        self._room[:, :, :, self._length : end], self._length = new, end

    def keep(self, sentences: torch.Tensor, moved: torch.Tensor) -> None:
        """Only those at the places `moved` are copied."""
        self.known[:, moved] = self.known[:, sentences[moved]]
        self._room = self._room[:, : len(sentences)]


class Direct(Decoding):
    """For a model that `packed.can_pack`. Keys and values are kept by sentence, in their order.

    Each hypothesis sees those of its ancestors alone, through a mask.
    """

    def __init__(self, model: Any, sources: torch.Tensor) -> None:
        self._decoder, self._sentences = model.decoder, len(sources)
        self.vocabulary_size = len(model.decoder.dictionary)
        self._layers = list(model.decoder.layers)
        side = PackedSide([sources.cpu().numpy()], np.zeros(len(sources), int), sources.device)
        encoded, self._of_source = packed.encode(model, side), []
        for attention in (layer.encoder_attn for layer in self._layers):
            both = project(encoded, attention.k_proj, attention.v_proj)
            heads = attention.num_heads
            shape = 2, len(sources), heads, -1, attention.head_dim
            self._of_source.append(_KeysAndValues(side.padded(both, 2, heads).view(shape)))
        (is_real,), width = side.masks, self._of_source[0].known.size(3)
        self._padding = encoded.new_zeros(len(sources), 1, 1, width)
        if is_real is not None:
            self._padding.masked_fill_(~is_real, -torch.inf)
        self._of_target = [_KeysAndValues(kept.known[:, :, :, :0]) for kept in self._of_source]
        self._unrelated = encoded.new_zeros(len(sources), 0)  # [row, key]

    def _to_itself(self, number: int, states: torch.Tensor) -> torch.Tensor:
        attention, kept = self._layers[number].self_attn, self._of_target[number]
        both = project(states, attention.k_proj, attention.v_proj)
        kept.append(_by_head(both, self._sentences, 2, attention.num_heads))
        hidden = self._unrelated.view(self._sentences, 1, -1, self._unrelated.size(1))
        return attention.out_proj(_attend(attention.q_proj(states), kept.known, hidden))

    def _to_source(self, number: int, states: torch.Tensor) -> torch.Tensor:
        attention, known = self._layers[number].encoder_attn, self._of_source[number].known
        return attention.out_proj(_attend(attention.q_proj(states), known, self._padding))

    def states(self, tokens: torch.Tensor) -> torch.Tensor:
        hypotheses = len(tokens) // self._sentences
        others = self._unrelated.new_full((hypotheses, hypotheses), -torch.inf).fill_diagonal_(0)
        self._unrelated = torch.cat([self._unrelated, others.repeat(self._sentences, 1)], dim=1)
        position = tokens.new_full((1,), PAD + tokens.size(1))
        states = packed.embedded(self._decoder, tokens[:, -1], position)
        for number, layer in enumerate(self._layers):
            to_itself, to_source = (
                partial(self._to_itself, number),
                partial(self._to_source, number),
            )
            states = packed.decoder_layer(layer, to_itself, to_source, states)
        norm = self._decoder.layer_norm
        return norm(states) if norm else states

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        return self._decoder.output_layer(states)

    def go_on_with(self, rows: torch.Tensor, sentences: torch.Tensor | None) -> None:
        self._unrelated = self._unrelated[rows]
        if sentences is not None:
            self._sentences, self._padding = len(sentences), self._padding[sentences]
            places = torch.arange(len(sentences), device=sentences.device)
            moved = places[sentences != places]
            for kept in (*self._of_source, *self._of_target):
                kept.keep(sentences, moved)
