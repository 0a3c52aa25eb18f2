"""mBART-50 writes its tag first. The first mBART has it last, and starts its decoder with it."""

from isomt.specs import Direction
from isomt.translation.hub_models.encoder_decoder import EncoderDecoder


class MBart(EncoderDecoder):
    name = "mbart"

    def _code(self, names: list[str]) -> str:
        """Its codes carry a region that says nothing: `en_XX`, `de_DE`."""
        codes = list(self.tokenizer.lang_code_to_id)
        by_name = {code.split("_")[0]: code for code in codes} | {code: code for code in codes}
        return by_name[self.code_among(names, list(by_name))]

    def select_languages(self, direction: Direction) -> str:
        self.tokenizer.src_lang = self._code(direction.source_names)
        self.tokenizer.tgt_lang = self._code(direction.target_names)
        return direction.prompt or "{source}"

    def first_input(self, closing_ids: list[int]) -> int:
        return closing_ids[-1]
