"""M2M-100, and NLLB, which has the same model and another tokenizer."""

from isomt.specs import Direction
from isomt.translation.hub_models.encoder_decoder import EncoderDecoder


class M2M100(EncoderDecoder):
    name = "m2m_100"

    def select_languages(self, direction: Direction) -> str:
        tokenizer = self.tokenizer
        codes = list(getattr(tokenizer, "lang_code_to_token", self.tokenizing.special))
        tokenizer.src_lang = self.code_among(direction.source_names, codes)
        tokenizer.tgt_lang = self.code_among(direction.target_names, codes)
        return direction.prompt or "{source}"
