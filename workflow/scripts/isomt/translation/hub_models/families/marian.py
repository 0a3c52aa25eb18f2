"""Marian. A model with several targets reads `>>deu<<` before the source."""

from isomt.specs import Direction
from isomt.translation.hub_models.encoder_decoder import EncoderDecoder


class Marian(EncoderDecoder):
    name = "marian"

    def select_languages(self, direction: Direction) -> str:
        codes = [tag.strip("<>") for tag in self.tokenizer.supported_language_codes]
        if direction.prompt or not codes:
            return direction.prompt or "{source}"
        return f">>{self.code_among(direction.target_names, codes)}<< {{source}}"
