"""Hugging Face models: encoder-decoders, each naming languages its way, and decoder-only."""

from pathlib import Path
from typing import Any

import torch
import transformers

from isomt.bitext import Pair
from isomt.errors import IsomtError, unknown
from isomt.specs import Direction
from isomt.translation.translator import (
    UNSCORED,
    Example,
    Pass,
    Tokens,
    Translator,
    longest_translation,
)

_T5_PROMPT = "translate {source_language} to {target_language}: {source}"
_ENCODER_DECODERS = ("t5", "mt5", "umt5", "marian", "m2m_100")
_NO_STATED_LIMIT = 4096


def _around_source(prompt: str, direction: Direction) -> tuple[str, str]:
    """The prompt before and after the sentence. Braces in the sentence itself stay text."""
    filled = prompt.replace("{source_language}", direction.source_names[0])
    before, after = filled.replace("{target_language}", direction.target_names[0]).split("{source}")
    return before, after


class _HubTranslator(Translator):
    def __init__(self, name: str, model: Any, tokenizer: Any) -> None:
        self.name, self.model, self.tokenizer = name, model, tokenizer
        self.device = model.device
        self.max_positions = getattr(model.config, "max_position_embeddings", _NO_STATED_LIMIT)
        self.vocabulary_size = model.get_output_embeddings().weight.size(0)
        self.unknown_ids = (tokenizer.unk_token_id, tokenizer.unk_token_id)
        self._pad = (
            tokenizer.eos_token_id if tokenizer.pad_token_id is None else tokenizer.pad_token_id
        )

    def _ids(self, text: str, special: bool = False, target: bool = False) -> list[int]:
        side = {"text_target" if target else "text": text}
        return list(self.tokenizer(**side, add_special_tokens=special)["input_ids"])

    def _inputs(self, rows: list[list[int]], left: bool = False) -> dict[str, torch.Tensor]:
        mask = self.pad([[1] * len(row) for row in rows], 0, left)
        return {"input_ids": self.pad(rows, self._pad, left), "attention_mask": mask}

    def _search(self, beam: int, source_tokens: int, taken: int) -> dict[str, Any]:
        longest = min(longest_translation(source_tokens), self.max_positions - taken)
        return {"num_beams": beam, "do_sample": False, "max_new_tokens": max(1, longest)}


class EncoderDecoder(_HubTranslator):
    def _code(self, names: list[str], known: list[str]) -> str:
        for name in names:
            if name in known:
                return name
        fault = unknown("language", names[min(1, len(names) - 1)], known)
        raise IsomtError(f"imported.{self.name}.language_names: {fault}")

    def _select_languages(self, direction: Direction) -> str:
        """Tell the tokenizer the languages, and return the prompt that goes with them."""
        tokenizer, family = self.tokenizer, self.model.config.model_type
        if family == "m2m_100":  # NLLB has the same model and another tokenizer
            known = list(
                getattr(tokenizer, "lang_code_to_token", tokenizer.additional_special_tokens)
            )
            tokenizer.src_lang = self._code(direction.source_names, known)
            tokenizer.tgt_lang = self._code(direction.target_names, known)
        if direction.prompt:
            return direction.prompt
        if family == "marian" and (tags := tokenizer.supported_language_codes):
            return (
                f">>{self._code(direction.target_names, [tag[2:-2] for tag in tags])}<< {{source}}"
            )
        return _T5_PROMPT if family.endswith("t5") else "{source}"

    def _tokens(self, text: str, target: bool) -> tuple[list[int], int, int]:
        """The ids with the tokenizer's tag and EOS, and where the text's own start and stop."""
        ids, bare = self._ids(text, True, target), self._ids(text, False, target)
        starts = range(len(ids) - len(bare) + 1)
        start = next(index for index in starts if ids[index : index + len(bare)] == bare)
        return ids, start, start + len(bare)

    def encode(self, pair: Pair, direction: Direction) -> Example:
        before, after = _around_source(self._select_languages(direction), direction)
        source, start, stop = self._tokens(before + pair[0] + after, target=False)
        content = range(start + len(self._ids(before.rstrip())), stop - len(self._ids(after)))
        labels, start, stop = self._tokens(pair[1], target=True)
        previous = [self.model.config.decoder_start_token_id, *labels[:-1]]
        return Example(
            Tokens(source, content), Tokens(previous, range(start + 1, stop + 1)), labels
        )

    def _encoder_input(self, batch: list[Example]) -> dict[str, torch.Tensor]:
        return self._inputs([example.encoder.ids for example in batch if example.encoder])

    def run(self, batch: list[Example]) -> Pass:
        previous = self.pad([example.decoder.ids for example in batch], self._pad)
        output = self.model(
            **self._encoder_input(batch),
            decoder_input_ids=previous,
            output_hidden_states=True,
            use_cache=False,
        )
        sides = {"encoder": output.encoder_hidden_states, "decoder": output.decoder_hidden_states}
        return Pass({side: list(layers) for side, layers in sides.items()}, lambda: output.logits)

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        inputs = self._encoder_input(batch)
        search = self._search(beam, inputs["input_ids"].size(1), taken=1)
        if (first := batch[0].decoder).content.start > 1:
            search["forced_bos_token_id"] = first.ids[1]
        output = self.model.generate(**inputs, **search)
        return list(self.tokenizer.batch_decode(output, skip_special_tokens=True))


class DecoderOnly(_HubTranslator):
    """Reads the prompt and then the target. Only the target's tokens are pooled and scored."""

    def encode(self, pair: Pair, direction: Direction) -> Example:
        if not direction.prompt:
            raise IsomtError(
                f"imported.{self.name}.prompt: a decoder-only model needs one, such as "
                '"{source_language}: {source}\\n{target_language}:"'
            )
        before, after = _around_source(direction.prompt, direction)
        prompt = (before + pair[0] + after).rstrip(" ")  # a space belongs to the word after it
        ids = self._ids(prompt + ("" if prompt.endswith("\n") else " ") + pair[1], special=True)
        alone = self._ids(prompt, special=True)
        start = next((i for i, token in enumerate(alone) if ids[i] != token), len(alone))
        labels = [UNSCORED] * (start - 1) + ids[start:] + [UNSCORED]
        return Example(None, Tokens(ids, range(start, len(ids)), pooled_from=start), labels)

    def run(self, batch: list[Example]) -> Pass:
        inputs = self._inputs([example.decoder.ids for example in batch])
        output = self.model(**inputs, output_hidden_states=True, use_cache=False)
        return Pass({"decoder": list(output.hidden_states)}, lambda: output.logits)

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        inputs = self._inputs([it.decoder.ids[: it.decoder.pooled_from] for it in batch], left=True)
        width = inputs["input_ids"].size(1)
        ends = [self.tokenizer.eos_token_id, self._ids("\n")[-1]]
        output = self.model.generate(
            **inputs, **self._search(beam, width, width), eos_token_id=ends, pad_token_id=self._pad
        )
        texts = self.tokenizer.batch_decode(output[:, width:], skip_special_tokens=True)
        return [text.split("\n")[0] for text in texts]


def load_hub_model(name: str, folder: Path, device: str) -> Translator:
    local = {"local_files_only": True, "trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(folder, **local)
        if config.is_encoder_decoder and config.model_type not in _ENCODER_DECODERS:
            raise ValueError(f"'{config.model_type}' is not among {', '.join(_ENCODER_DECODERS)}")
        loader = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
        model, loaded = getattr(transformers, loader).from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, **local
        )
        if loaded["missing_keys"]:  # transformers would fill them with noise
            raise ValueError(f"it has no weights for {', '.join(loaded['missing_keys'][:3])}")
        # A typed "</s>" stays text.
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, split_special_tokens=True, **local
        )
    except (OSError, ValueError) as error:
        raise IsomtError(f"imported.{name}: {folder} cannot be used: {error}") from None
    kind = EncoderDecoder if config.is_encoder_decoder else DecoderOnly
    return kind(name, model.eval().to(device), tokenizer)
