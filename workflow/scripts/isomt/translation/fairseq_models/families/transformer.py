"""fairseq's transformer, in any of its architectures."""

import argparse
from typing import Any

import torch
from fairseq.models.transformer import TransformerConfig, TransformerModel, TransformerModelBase

from isomt.specs import Json
from isomt.translation.fairseq_models import packed
from isomt.translation.fairseq_models.family import NO_FILES, FairseqFamily
from isomt.translation.fairseq_models.search import Decoding
from isomt.translation.fairseq_models.stepwise import Direct
from isomt.translation.translator import Example, Pass


def _was_trained_through_hydra(settings: Json) -> bool:
    return isinstance(settings.get("encoder"), dict)


class Transformer(FairseqFamily):
    name = "transformer"
    model_class = TransformerModel

    @classmethod
    def recognises(cls, settings: Json) -> bool:
        return _was_trained_through_hydra(settings) or super().recognises(settings)

    @classmethod
    def rebuild(cls, settings: Json, task: Any) -> Any:
        if not _was_trained_through_hydra(settings):
            return super().rebuild(settings, task)
        flat = dict(settings)
        for section in ("encoder", "decoder", "quant_noise"):
            flat |= {f"{section}_{key}": value for key, value in flat.pop(section).items()}
        config = TransformerConfig.from_namespace(argparse.Namespace(**flat | NO_FILES))
        return TransformerModelBase.build_model(config, task)

    @classmethod
    def target_states(cls, model: Any, batches: list[Json], device: torch.device) -> torch.Tensor:
        run = packed.target_states if packed.can_pack(model) else super().target_states
        return run(model, batches, device)

    def run(self, batch: list[Example]) -> Pass:
        encoded = self.model.encoder(**self.encoder_input(batch), return_all_hiddens=True)
        decoded = self.decode(batch, encoded)
        # As in the decoder, the last of fairseq's list lacks the final norm.
        *earlier, last = (layer.transpose(0, 1) for layer in encoded["encoder_states"])
        states = {"encoder": [*earlier, encoded["encoder_out"][0].transpose(0, 1)]}
        before_norm = {"encoder": last} if self.model.encoder.layer_norm else {}
        return Pass(states | decoded.states, decoded.logits, before_norm | decoded.before_norm)

    def decoding(self, batch: list[Example]) -> Decoding:
        is_hooked = any(layer._forward_hooks for layer in self.decoder_layers())  # to intervene
        if is_hooked or not packed.can_pack(self.model):
            return super().decoding(batch)
        return Direct(self.model, self.encoder_input(batch)["src_tokens"])
