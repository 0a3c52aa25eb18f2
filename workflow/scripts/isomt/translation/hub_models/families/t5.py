"""T5 and its kin, which are told the languages in words."""

from typing import Any

from isomt.specs import Direction
from isomt.translation.hub_models.encoder_decoder import EncoderDecoder


class T5(EncoderDecoder):
    name = "t5"

    @classmethod
    def recognises(cls, config: Any) -> bool:
        return config.model_type in ("t5", "mt5", "umt5")

    def select_languages(self, direction: Direction) -> str:
        return direction.prompt or "translate {source_language} to {target_language}: {source}"
