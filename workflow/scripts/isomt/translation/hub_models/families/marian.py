"""Marian. A model with several targets reads `>>deu<<` before the source."""

from functools import cached_property

from isomt.specs import Direction
from isomt.translation.hub_models.encoder_decoder import EncoderDecoder


class Marian(EncoderDecoder):
    name = "marian"

    @cached_property
    def _codes(self) -> list[str]:
        """The tokenizer lists none itself where each side has a separate vocabulary."""
        return self.tokenizing.codes_of_tags(">>(.+)<<")

    def select_languages(self, direction: Direction) -> str:
        if direction.prompt or not self._codes:
            return direction.prompt or "{source}"
        return f">>{self.code_among(direction.target_names, self._codes)}<< {{source}}"
