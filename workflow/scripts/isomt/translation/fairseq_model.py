"""A fairseq transformer, ours or from elsewhere. Both are loaded by the same code."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sentencepiece
import torch
from fairseq.data import Dictionary
from fairseq.models import ARCH_CONFIG_REGISTRY
from fairseq.models.transformer import TransformerConfig, TransformerModel, TransformerModelBase
from fairseq.sequence_generator import SequenceGenerator

from isomt.bitext import Pair
from isomt.errors import IsomtError, unknown
from isomt.specs import Direction, ModelCard
from isomt.translation import checkpoints
from isomt.translation.arguments import make_task, transformer_architectures
from isomt.translation.translator import Example, Pass, Tokens, Translator, longest_translation

# A checkpoint's settings may be a stranger's, and must not make us read other files.
_NO_FILES = {"encoder_embed_path": None, "decoder_embed_path": None}


@dataclass
class Subwords:
    """Text to ids and back, for one side."""

    processor: Any
    dictionary: Dictionary
    reserved: set[int]

    @classmethod
    def load(cls, model: Path, dictionary: Path, symbols: list[str]) -> "Subwords":
        try:
            processor = sentencepiece.SentencePieceProcessor(model_file=str(model))
        except (OSError, RuntimeError):
            raise IsomtError(f"{model} is not a SentencePiece model.") from None
        try:
            words = Dictionary.load(str(dictionary))
        except Exception as error:  # fairseq raises the base class for a wrong encoding
            raise IsomtError(f"{dictionary} is not a fairseq dictionary: {error}") from None
        reserved = {words.bos(), words.pad(), words.eos(), *map(words.add_symbol, symbols)}
        return cls(processor, words, reserved)

    def encode(self, text: str) -> list[int]:
        ids = map(self.dictionary.index, self.processor.encode(text, out_type=str))
        return [self.dictionary.unk() if token in self.reserved else token for token in ids]

    def decode(self, ids: list[int]) -> str:
        pieces = [self.dictionary[token] for token in ids if token not in self.reserved]
        return str(self.processor.decode_pieces(pieces)) if pieces else ""

    def stray_share(self) -> float:
        """Of the dictionary's entries. Rare single characters may be there without being pieces."""
        pieces = set(self.processor.id_to_piece(list(range(len(self.processor)))))
        entries = enumerate(self.dictionary.symbols)
        longer = [it for token, it in entries if len(it) > 1 and token not in self.reserved]
        return sum(it not in pieces for it in longer) / max(1, len(longer))

    def tag(self, symbol: str | None) -> list[int]:
        if symbol and symbol not in self.dictionary:
            raise IsomtError(
                f"The dictionary has no tag '{symbol}'. Check the imported model's `languages`, "
                "`tag_format` and `language_names`."
            )
        return [self.dictionary.index(symbol)] if symbol else []


def example_of(source: list[int], target: list[int], tags: tuple[int, int] = (0, 0)) -> Example:
    """From ids that end in EOS and start with `tags` tags. The decoder reads that EOS first."""
    return Example(
        Tokens(source, range(tags[0], len(source) - 1)),
        Tokens([target[-1], *target[:-1]], range(1 + tags[1], len(target))),
        labels=target,
    )


class FairseqTranslator(Translator):
    def __init__(self, model: Any, source: Subwords, target: Subwords) -> None:
        self.model, self.source, self.target = model, source, target
        self.device = next(model.parameters()).device
        self.max_positions = min(model.max_positions())
        self.vocabulary_size = len(target.dictionary)
        self.unknown_ids = (source.dictionary.unk(), target.dictionary.unk())

    def stray_share(self) -> float:
        return max(self.source.stray_share(), self.target.stray_share())

    def encode(self, pair: Pair, direction: Direction) -> Example:
        tags = self.source.tag(direction.source_tag), self.target.tag(direction.target_tag)
        source, target = (
            [*tag, *side.encode(text), side.dictionary.eos()]
            for tag, side, text in zip(tags, (self.source, self.target), pair, strict=True)
        )
        return example_of(source, target, (len(tags[0]), len(tags[1])))

    def _encoder_input(self, batch: list[Example]) -> dict[str, torch.Tensor]:
        sources = [example.encoder.ids for example in batch if example.encoder]
        return {
            "src_tokens": self.pad(sources, self.source.dictionary.pad()),
            "src_lengths": torch.tensor([len(ids) for ids in sources], device=self.device),
        }

    def run(self, batch: list[Example]) -> Pass:
        encoded = self.model.encoder(**self._encoder_input(batch), return_all_hiddens=True)
        previous = self.pad([it.decoder.ids for it in batch], self.target.dictionary.pad())
        output, extra = self.model.decoder(previous, encoder_out=encoded, features_only=True)
        # fairseq lists states time first, and a pre-norm model's last before the final norm.
        encoder = [*encoded["encoder_states"][:-1], encoded["encoder_out"][0]]
        last = extra["inner_states"][-1]
        norm = self.model.decoder.layer_norm
        decoder = [*extra["inner_states"][:-1], norm(last) if norm else last]
        sides = {"encoder": encoder, "decoder": decoder}
        states = {side: [it.transpose(0, 1) for it in layers] for side, layers in sides.items()}
        return Pass(states, lambda: self.model.output_layer(output))

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        sources = self._encoder_input(batch)
        generator = SequenceGenerator(
            [self.model],
            self.target.dictionary,
            beam_size=beam,
            max_len_b=longest_translation(sources["src_tokens"].size(1)),
        )
        tags = [it.decoder.ids[1 : it.decoder.content.start] for it in batch]
        prefix = torch.tensor(tags, device=self.device) if tags[0] else None
        beams = generator.generate([self.model], {"net_input": sources}, prefix_tokens=prefix)
        return [self.target.decode(best["tokens"].tolist()) for best, *_ in beams]


def _build(state: dict[str, Any], source: Dictionary, target: Dictionary, path: Path) -> Any:
    everything = checkpoints.plain(state.get("cfg") or {})
    settings = everything.get("model") or checkpoints.plain(state.get("args"))
    if not settings or "model" not in state:
        raise IsomtError(f"{path} holds no fairseq model with its settings.")
    if {**settings, **(everything.get("task") or {})}.get("lang_tok_replacing_bos_eos"):
        raise IsomtError(f"{path} has tags in place of EOS (as mBART has), which is not supported.")
    task = make_task(source, target)
    if isinstance(settings.get("encoder"), dict):  # trained through Hydra
        for side in ("encoder", "decoder"):
            settings |= {f"{side}_{key}": value for key, value in settings.pop(side).items()}
        settings |= {f"quant_noise_{key}": it for key, it in settings.pop("quant_noise").items()}
        arguments = argparse.Namespace(**settings | _NO_FILES)
        return TransformerModelBase.build_model(TransformerConfig.from_namespace(arguments), task)
    architecture = settings.get("arch") or settings.get("_name")
    if architecture not in transformer_architectures():
        raise IsomtError(
            f"{path}: {unknown('architecture', architecture, transformer_architectures())}"
        )
    arguments = argparse.Namespace(**settings | _NO_FILES)
    ARCH_CONFIG_REGISTRY[architecture](arguments)
    return TransformerModel.build_model(arguments, task)


def load_fairseq(card: ModelCard, files: dict[str, Path], device: str) -> FairseqTranslator:
    symbols = card.language_tags + card.extra_symbols
    source, target = (
        Subwords.load(
            files.get(f"{side}sentencepiece", files["sentencepiece"]),
            files.get(f"{side}dictionary", files["dictionary"]),
            symbols,
        )
        for side in ("", "target_")
    )
    state = checkpoints.load(files["checkpoint"])
    for side, subwords in (("encoder", source), ("decoder", target)):
        embeddings = state.get("model", {}).get(f"{side}.embed_tokens.weight")
        if embeddings is not None and len(embeddings) != len(subwords.dictionary):
            raise IsomtError(
                f"imported.{card.name}: the {side} has {len(embeddings)} embeddings, but its "
                f"dictionary, languages and extra_symbols make {len(subwords.dictionary)}. "
                "Give the dictionary and the whole language list that it was trained with."
            )
    model = _build(state, source.dictionary, target.dictionary, files["checkpoint"])
    try:
        model.load_state_dict(state["model"], strict=True)
    except RuntimeError as error:
        raise IsomtError(
            f"{files['checkpoint']} is no plain fairseq transformer: {error}"
        ) from None
    return FairseqTranslator(model.float().eval().to(device), source, target)
