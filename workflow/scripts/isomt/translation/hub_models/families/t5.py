"""T5 and its kin, which are told the languages in words, or by a tag as MADLAD-400 is."""

import json
from functools import cached_property
from typing import Any

from tokenizers.models import Unigram

from isomt.specs import Direction
from isomt.translation.hub_models.encoder_decoder import EncoderDecoder
from isomt.translation.model_files import ModelCard

_REQUEST = "translate {source_language} to {target_language}: {source}"


def _restore_unknown_id(tokenizer: Any) -> None:
    """transformers writes T5's id for what is unknown, 2, and in MADLAD-400 that id is EOS."""
    backend = getattr(tokenizer, "backend_tokenizer", None)
    if backend is None or not isinstance(backend.model, Unigram):
        return
    unigram = json.loads(backend.to_str())["model"]
    pieces, unknown_id = list(map(tuple, unigram["vocab"])), tokenizer.unk_token_id
    if unknown_id in range(len(pieces)) and unknown_id != unigram["unk_id"]:
        backend.model = Unigram(pieces, unknown_id, unigram["byte_fallback"])


class T5(EncoderDecoder):
    name = "t5"

    def __init__(self, card: ModelCard, model: Any, tokenizer: Any) -> None:
        _restore_unknown_id(tokenizer)
        super().__init__(card, model, tokenizer)

    @classmethod
    def recognises(cls, config: Any) -> bool:
        return config.model_type in ("t5", "mt5", "umt5")

    @cached_property
    def _codes(self) -> list[str]:
        return self.tokenizing.codes_of_tags(r"<2([a-z][\w-]+)>")

    def select_languages(self, direction: Direction) -> str:
        if direction.prompt or not self._codes:
            return direction.prompt or _REQUEST
        return f"<2{self.code_among(direction.target_names, self._codes)}> {{source}}"
