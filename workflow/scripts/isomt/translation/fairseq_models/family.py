"""A family builds, restores and runs one class of fairseq model."""

import argparse
from functools import cache
from typing import Any, ClassVar

import torch
from fairseq.models import ARCH_CONFIG_REGISTRY, ARCH_MODEL_REGISTRY
from fairseq.sequence_generator import SequenceGenerator

from isomt.declarations import subclasses_in
from isomt.errors import IsomtError, unknown
from isomt.specs import Direction, Json
from isomt.storage.bitext import Pair
from isomt.translation.fairseq_models.subwords import Subwords
from isomt.translation.translator import Example, Tokens, Translator, longest_translation

# A checkpoint's settings may be a stranger's, and must not make us read other files.
NO_FILES = {"encoder_embed_path": None, "decoder_embed_path": None}


class FairseqFamily(Translator):
    """An encoder-decoder. A family names its class, and says in `run` where its states are."""

    name: ClassVar[str]
    model_class: ClassVar[Any]

    def __init__(self, model: Any, source: Subwords, target: Subwords) -> None:
        self.model, self.source, self.target = model, source, target
        self.device = next(model.parameters()).device
        self.max_positions = min(model.max_positions())
        self.vocabulary_size = len(target.dictionary)
        self.unknown_ids = (source.dictionary.unk(), target.dictionary.unk())

    @classmethod
    def build(cls, arguments: argparse.Namespace, task: Any) -> Any:
        return cls.model_class.build_model(arguments, task)

    @classmethod
    def recognises(cls, settings: Json) -> bool:
        """By the model's settings in a checkpoint."""
        return ARCH_MODEL_REGISTRY.get(architecture_in(settings)) is cls.model_class

    @classmethod
    def rebuild(cls, settings: Json, task: Any) -> Any:
        arguments = argparse.Namespace(**settings | NO_FILES)
        ARCH_CONFIG_REGISTRY[architecture_in(settings)](arguments)
        return cls.build(arguments, task)

    @staticmethod
    def last_states(model: Any, sample: Json) -> torch.Tensor:
        """In training: what the output layer reads, as [sentence, position, dimension]."""
        states, _ = model(**sample["net_input"], features_only=True)
        return states

    @staticmethod
    def example_of(
        source: list[int], target: list[int], source_tags: int = 0, target_tags: int = 0
    ) -> Example:
        """From ids that start with their tags and end in EOS. The decoder reads that EOS first."""
        return Example(
            Tokens(source, range(source_tags, len(source) - 1)),
            Tokens([target[-1], *target[:-1]], range(1 + target_tags, len(target))),
            labels=target,
        )

    def stray_share(self) -> float:
        return max(self.source.stray_share(), self.target.stray_share())

    def encode(self, pair: Pair, direction: Direction) -> Example:
        source_tag = self.source.tag(direction.source_tag)
        target_tag = self.target.tag(direction.target_tag)
        source = [*source_tag, *self.source.encode(pair[0]), self.source.dictionary.eos()]
        target = [*target_tag, *self.target.encode(pair[1]), self.target.dictionary.eos()]
        return self.example_of(source, target, len(source_tag), len(target_tag))

    def encoder_input(self, batch: list[Example]) -> dict[str, torch.Tensor]:
        sources = [example.side("encoder").ids for example in batch]
        return {
            "src_tokens": self.pad(sources, self.source.dictionary.pad()),
            "src_lengths": torch.tensor([len(ids) for ids in sources], device=self.device),
        }

    def decoder_input(self, batch: list[Example]) -> torch.Tensor:
        return self.pad([example.decoder.ids for example in batch], self.target.dictionary.pad())

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        sources = self.encoder_input(batch)
        generator = SequenceGenerator(
            [self.model],
            self.target.dictionary,
            beam_size=beam,
            max_len_b=longest_translation(sources["src_tokens"].size(1)),
        )
        tags = [example.decoder.ids[1 : example.decoder.content.start] for example in batch]
        prefix = torch.tensor(tags, device=self.device) if tags[0] else None
        beams = generator.generate([self.model], {"net_input": sources}, prefix_tokens=prefix)
        return [self.target.decode(best["tokens"].tolist()) for best, *_ in beams]


def architecture_in(settings: Json) -> str:
    return str(settings.get("arch") or settings.get("_name"))


@cache
def families() -> list[type[FairseqFamily]]:
    return list(subclasses_in(f"{__package__}.families", FairseqFamily).values())


def architectures() -> dict[str, type[FairseqFamily]]:
    """Each of fairseq's `--arch` names that a family takes."""
    by_class = {family.model_class: family for family in families()}
    return {
        name: by_class[model] for name, model in ARCH_MODEL_REGISTRY.items() if model in by_class
    }


def family_of(architecture: str) -> type[FairseqFamily]:
    if architecture not in architectures():
        raise IsomtError(unknown("architecture", architecture, architectures()))
    return architectures()[architecture]
