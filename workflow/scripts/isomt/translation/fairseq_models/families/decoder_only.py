"""fairseq's language models, which read the source and go on with the target.

One sequence is the source without its EOS, and then all that an encoder-decoder's decoder reads.
Only that second part is scored and measured.
"""

import argparse
from collections.abc import Hashable
from typing import Any

import torch
from fairseq.models.transformer import TransformerModel
from fairseq.models.transformer_lm import TransformerLanguageModel, base_lm_architecture

from isomt.specs import Json
from isomt.translation.fairseq_models import language_layers
from isomt.translation.fairseq_models.family import FairseqFamily, options_of
from isomt.translation.fairseq_models.search import Decoding
from isomt.translation.fairseq_models.stepwise import ThroughFairseq
from isomt.translation.fairseq_models.subwords import PAD
from isomt.translation.training.settings import Option
from isomt.translation.translator import UNSCORED, Example, Pass, Tokens

# fairseq's transformer gives the decoder these of the encoder's, where it has none of its own.
_INHERITED = ("embed_dim", "ffn_embed_dim")


def _needs_an_encoder(option: str) -> bool:
    return option.startswith("encoder_") or option == "share_all_embeddings"


class DecoderOnly(FairseqFamily):
    name = "decoder-only"
    model_class = TransformerLanguageModel

    @classmethod
    def valid_options(cls, architecture: str) -> set[str]:
        """With the encoder's, so that a variant can change `arch` alone."""
        of_encoder = set(filter(_needs_an_encoder, options_of(TransformerModel)))
        return super().valid_options(architecture) | of_encoder

    @classmethod
    def further_options(cls, options: dict[str, Option]) -> dict[str, Option]:
        inherited = {
            f"decoder_{size}": options[f"encoder_{size}"]
            for size in _INHERITED
            if f"encoder_{size}" in options
        }
        return inherited | {key: options[key] for key in options if not _needs_an_encoder(key)}

    @classmethod
    def task_settings(cls, longest_sentence: int) -> dict[str, Option]:
        return {"task": "language_modeling", "max_target_positions": 2 * longest_sentence}

    @classmethod
    def complete(cls, arguments: argparse.Namespace) -> None:
        base_lm_architecture(arguments)

    @staticmethod
    def last_states(model: Any, sample: Json) -> torch.Tensor:
        prompts = sample["net_input"]["src_tokens"][:, :-1]
        previous = sample["net_input"]["prev_output_tokens"]
        tokens = torch.cat([prompts, previous], dim=1)
        # All padding moves to the right, since on the left it would have nothing to attend to.
        order = torch.argsort((tokens == PAD).byte(), dim=1, stable=True)
        states, _ = model(tokens.gather(1, order), features_only=True)
        places = order.argsort(dim=1)[:, prompts.size(1) :]
        return states.gather(1, places[:, :, None].expand(-1, -1, states.size(2)))

    def example_of(self, *ids_and_tags: Any) -> Example:
        apart = super().example_of(*ids_and_tags)
        prompt, target = apart.side("encoder").ids[:-1], apart.decoder
        content = range(len(prompt) + target.content.start, len(prompt) + target.content.stop)
        decoder = Tokens(prompt + target.ids, content, pooled_from=len(prompt))
        return Example(None, decoder, [UNSCORED] * len(prompt) + apart.labels, apart.language)

    def run(self, batch: list[Example]) -> Pass:
        return self.decode(batch)

    def start_of(self, example: Example) -> Hashable:
        return super().start_of(example), example.decoder.pooled_from

    def steps_of_reading(self, batch: list[Example]) -> int:
        return batch[0].decoder.pooled_from

    def decoding(self, batch: list[Example]) -> Decoding:
        language_layers.route(self.model, [example.language for example in batch])
        prompts = [example.decoder.ids[: example.decoder.pooled_from] for example in batch]
        return ThroughFairseq(self.model, prompts=self.pad(prompts, PAD))
