"""A family loads and runs one kind of Hugging Face model."""

from typing import Any, ClassVar

import torch

from isomt.specs import Direction
from isomt.translation.hub_models.final_norms import layers_of
from isomt.translation.hub_models.tokenizing import Tokenizing
from isomt.translation.model_files import ModelCard
from isomt.translation.translator import Example, Translator, longest_translation

_NO_STATED_LIMIT = 4096


class HubFamily(Translator):
    name: ClassVar[str]
    auto_class: ClassVar[Any]  # of transformers

    def __init__(self, card: ModelCard, model: Any, tokenizer: Any) -> None:
        self.card, self.model, self.tokenizer = card, model, tokenizer
        self.tokenizing = Tokenizing(tokenizer)
        self.device = model.device
        self.max_positions = getattr(model.config, "max_position_embeddings", _NO_STATED_LIMIT)
        embeddings = model.get_output_embeddings() or model.get_input_embeddings()
        self.vocabulary_size = embeddings.weight.size(0)
        self.unknown_ids = (tokenizer.unk_token_id, tokenizer.unk_token_id)
        has_padding = tokenizer.pad_token_id is not None
        self.pad_id = tokenizer.pad_token_id if has_padding else tokenizer.eos_token_id

    @classmethod
    def recognises(cls, config: Any) -> bool:
        return bool(config.model_type == cls.name)

    def uses_chat(self, direction: Direction) -> bool:
        return False

    def labels_to_learn(self, example: Example, direction: Direction) -> list[int]:
        """With the token that ends a translation."""
        return example.labels

    def decoder_layers(self) -> list[torch.nn.Module]:
        return layers_of(self.model.get_decoder())

    def inputs(self, rows: list[list[int]], left: bool = False) -> dict[str, torch.Tensor]:
        mask = self.pad([[1] * len(row) for row in rows], 0, left)
        return {"input_ids": self.pad(rows, self.pad_id, left), "attention_mask": mask}

    def search(self, beam: int, source_tokens: int, taken: int) -> dict[str, Any]:
        longest = min(longest_translation(source_tokens), self.max_positions - taken)
        return {"num_beams": beam, "do_sample": False, "max_new_tokens": max(1, longest)}


def around_source(prompt: str, direction: Direction) -> tuple[str, str]:
    """The prompt before and after the sentence. Braces in the sentence itself stay text."""
    filled = prompt.replace("{source_language}", direction.source_names[0])
    before, after = filled.replace("{target_language}", direction.target_names[0]).split("{source}")
    return before, after
