"""A family builds, restores and runs one class of fairseq model."""

import argparse
from collections.abc import Hashable
from functools import cache
from typing import Any, ClassVar

import numpy as np
import torch
from fairseq.models import ARCH_CONFIG_REGISTRY, ARCH_MODEL_REGISTRY
from fairseq.modules import MultiheadAttention

from isomt.errors import IsomtError, unknown
from isomt.installation.declarations import subclasses_in
from isomt.specs import Direction, Json, target_of
from isomt.storage.bitext import Pair
from isomt.translation.fairseq_models import language_layers
from isomt.translation.fairseq_models.search import Decoding, beam_search
from isomt.translation.fairseq_models.stepwise import ThroughFairseq
from isomt.translation.fairseq_models.subwords import PAD, Subwords
from isomt.translation.fairseq_models.wiring import Wiring
from isomt.translation.training.settings import Option
from isomt.translation.translator import (
    UNSCORED,
    Example,
    Pass,
    Tokens,
    Translator,
    longest_translation,
)

# A checkpoint's settings may be a stranger's, and must not make us read other files.
NO_FILES = {"encoder_embed_path": None, "decoder_embed_path": None}


def options_of(component: Any) -> set[str]:
    """The flags that a model, an optimiser or a scheduler adds to `fairseq-train`."""
    parser = argparse.ArgumentParser(add_help=False)
    component.add_args(parser)
    return {action.dest for action in parser._actions}


class FairseqFamily(Translator):
    """An encoder-decoder. A family names its class, and says in `run` where its states are."""

    name: ClassVar[str]
    model_class: ClassVar[Any]
    batches_at_once: ClassVar = {"cpu": 4, "cuda": 8}
    time_first = True

    def __init__(self, model: Any, source: Subwords, target: Subwords, wiring: Wiring) -> None:
        self.model, self.source, self.target, self.wiring = model, source, target, wiring
        self.device = next(model.parameters()).device
        self.max_positions = int(np.min(model.max_positions()))
        self.vocabulary_size = len(target.dictionary)
        self.unknown_ids = (source.dictionary.unk(), target.dictionary.unk())
        for module in model.modules():
            if isinstance(module, MultiheadAttention):
                # So it runs fairseq's code. PyTorch's imports sympy, and hides from `fast_cpu`.
                module.skip_embed_dim_check = True

    # Building it.

    @classmethod
    def takes(cls, architecture: str) -> bool:
        """Its class, and a user's subclass of it. fairseq's own subclasses run differently."""
        model = ARCH_MODEL_REGISTRY.get(architecture, object)
        is_users = not model.__module__.startswith("fairseq.")
        return model is cls.model_class or (is_users and issubclass(model, cls.model_class))

    @classmethod
    def valid_options(cls, architecture: str) -> set[str]:
        return options_of(ARCH_MODEL_REGISTRY[architecture])

    @classmethod
    def further_options(cls, options: dict[str, Option]) -> dict[str, Option]:
        """A recipe's `options` as fairseq must be given them."""
        return options

    @classmethod
    def task_settings(cls, longest_sentence: int) -> dict[str, Option]:
        limits = dict.fromkeys(("max_source_positions", "max_target_positions"), longest_sentence)
        return {"task": "translation", **limits}

    @classmethod
    def complete(cls, arguments: argparse.Namespace) -> None:
        """Fill in what fairseq's parser leaves open for a new model."""

    @classmethod
    def build(cls, arguments: argparse.Namespace, task: Any) -> Any:
        model = ARCH_MODEL_REGISTRY[architecture_in(vars(arguments))].build_model(arguments, task)
        language_layers.add_to(model, vars(arguments))
        return model

    @classmethod
    def recognises(cls, settings: Json) -> bool:
        """By the model's settings in a checkpoint."""
        return cls.takes(architecture_in(settings))

    @classmethod
    def rebuild(cls, settings: Json, task: Any) -> Any:
        arguments = argparse.Namespace(**settings | NO_FILES)
        ARCH_CONFIG_REGISTRY[architecture_in(settings)](arguments)
        return cls.build(arguments, task)

    # Running it.

    @staticmethod
    def last_states(model: Any, sample: Json) -> torch.Tensor:
        """In training: what the output layer reads, as [sentence, target position, dimension]."""
        states, _ = model(**sample["net_input"], features_only=True)
        return states

    @classmethod
    def target_states(cls, model: Any, batches: list[Json], device: torch.device) -> torch.Tensor:
        """The same for several batches, as [target token, dimension]: padding is left out."""
        states = []
        for batch in batches:
            language_layers.route(model, batch["languages"])
            inputs = {key: tensor.to(device) for key, tensor in batch["net_input"].items()}
            padded = cls.last_states(model, batch | {"net_input": inputs}).flatten(0, 1)
            states.append(padded.index_select(0, batch["real_positions"].to(device)))
        return torch.cat(states)

    @staticmethod
    def output_weights(model: Any) -> torch.Tensor | None:
        """Where the output layer is a product with these, and nothing of the user's own."""
        is_fairseqs = all(
            module.output_layer.__module__.startswith("fairseq.")
            for module in (model, model.decoder)
        )
        layer: Any = model.decoder.output_projection if is_fairseqs else None
        return layer.weight if type(layer) is torch.nn.Linear and layer.bias is None else None

    def decoder_layers(self) -> list[torch.nn.Module]:
        return list(self.model.decoder.layers.children())

    def parameter_counts(self) -> tuple[int, int]:
        in_all, _ = super().parameter_counts()
        return in_all, in_all - language_layers.parameters_of_other_languages(self.model)

    def stray_share(self) -> float:
        return max(self.source.stray_share(), self.target.stray_share())

    def example_of(
        self,
        source: list[int],
        target: list[int],
        language: str,
        source_tags: int = 0,
        target_tags: int = 0,
    ) -> Example:
        """From ids as the binaries hold them: their tags first, and EOS last."""
        arranged = self.wiring.arrange(np.array([source]), np.array([target]))
        read, previous, labels = (batch[0].tolist() for batch in arranged)
        moved_tags = len(source) - len(read)
        return Example(
            Tokens(read, range(max(0, source_tags - moved_tags), len(read) - 1)),
            Tokens(previous, range(1 + target_tags, len(previous))),
            [UNSCORED] * target_tags + labels[target_tags:],
            language,
        )

    def encode(self, pair: Pair, direction: Direction) -> Example:
        source_tag = self.source.tag(direction.source_tag)
        target_tag = self.target.tag(direction.target_tag)
        source = [*source_tag, *self.source.encode(pair[0]), self.source.dictionary.eos()]
        target = [*target_tag, *self.target.encode(pair[1]), self.target.dictionary.eos()]
        language = target_of(direction.pair)
        return self.example_of(source, target, language, len(source_tag), len(target_tag))

    def encoder_input(self, batch: list[Example]) -> dict[str, torch.Tensor]:
        return self.as_source([example.side("encoder").ids for example in batch])

    def as_source(self, rows: list[list[int]]) -> dict[str, torch.Tensor]:
        lengths = torch.tensor([len(ids) for ids in rows], device=self.device)
        return {"src_tokens": self.pad(rows, PAD), "src_lengths": lengths}

    def decode(self, batch: list[Example], encoded: Any = None) -> Pass:
        """Teacher-forced, with the decoder's states alone."""
        language_layers.route(self.model, [example.language for example in batch])
        previous = self.pad([example.decoder.ids for example in batch], PAD)
        output, extra = self.model.decoder(previous, encoder_out=encoded, features_only=True)
        # fairseq lists states time first, and a pre-norm model's last before the final norm.
        *earlier, last = (layer.transpose(0, 1) for layer in extra["inner_states"])
        norm = self.model.decoder.layer_norm
        return Pass(
            {"decoder": [*earlier, norm(last) if norm else last]},
            lambda: self.model.output_layer(output),
            {"decoder": last} if norm else {},
        )

    def start_of(self, example: Example) -> Hashable:
        """What the decoder is given: its first input, and any tag that it is made to write."""
        decoder = example.decoder
        return tuple(decoder.ids[decoder.pooled_from : decoder.content.start])

    def decoding(self, batch: list[Example]) -> Decoding:
        language_layers.route(self.model, [example.language for example in batch])
        return ThroughFairseq(self.model, self.model.encoder(**self.encoder_input(batch)))

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        decoder = batch[0].decoder
        room = self.model.max_decoder_positions() - decoder.pooled_from - 1
        limits = [min(longest_translation(example.source_length), room) for example in batch]
        start = decoder.ids[decoder.pooled_from : decoder.content.start]
        best = beam_search(self.decoding(batch), start, limits, beam, self.device)
        return list(map(self.target.decode, best))


def architecture_in(settings: Json) -> str:
    return str(settings.get("arch") or settings.get("_name"))


@cache
def families() -> list[type[FairseqFamily]]:
    return list(subclasses_in(f"{__package__}.families", FairseqFamily).values())


def architectures() -> dict[str, type[FairseqFamily]]:
    """Each of fairseq's `--arch` names that a family takes."""
    return {
        name: family for name in ARCH_MODEL_REGISTRY for family in families() if family.takes(name)
    }


def family_of(architecture: str) -> type[FairseqFamily]:
    if architecture not in architectures():
        raise IsomtError(unknown("architecture", architecture, architectures()))
    return architectures()[architecture]
