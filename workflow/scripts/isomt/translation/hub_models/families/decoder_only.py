"""Language models, which read the prompt and then the target. Only the target is measured."""

from typing import Any

from transformers import AutoModelForCausalLM

from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.storage.bitext import Pair
from isomt.translation.hub_models.family import HubFamily, around_source
from isomt.translation.translator import UNSCORED, Example, Pass, Tokens


class DecoderOnly(HubFamily):
    name = "decoder-only"
    auto_class = AutoModelForCausalLM

    @classmethod
    def recognises(cls, config: Any) -> bool:
        return not config.is_encoder_decoder

    def encode(self, pair: Pair, direction: Direction) -> Example:
        if not direction.prompt:
            raise IsomtError(
                f"imported.{self.model_name}.prompt: a decoder-only model needs one, such as "
                '"{source_language}: {source}\\n{target_language}:"'
            )
        before, after = around_source(direction.prompt, direction)
        prompt = (before + pair[0] + after).rstrip(" ")  # a space belongs to the word after it
        ids = self.ids(prompt + ("" if prompt.endswith("\n") else " ") + pair[1], special=True)
        alone = self.ids(prompt, special=True)
        changed = (position for position, token in enumerate(alone) if ids[position] != token)
        start = next(changed, len(alone))
        labels = [UNSCORED] * (start - 1) + ids[start:] + [UNSCORED]
        return Example(None, Tokens(ids, range(start, len(ids)), pooled_from=start), labels)

    def run(self, batch: list[Example]) -> Pass:
        inputs = self.inputs([example.decoder.ids for example in batch])
        output = self.model(**inputs, output_hidden_states=True, use_cache=False)
        return Pass({"decoder": list(output.hidden_states)}, lambda: output.logits)

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        prompts = [example.decoder.ids[: example.decoder.pooled_from] for example in batch]
        inputs = self.inputs(prompts, left=True)
        width = inputs["input_ids"].size(1)
        ends = [self.tokenizer.eos_token_id, self.ids("\n")[-1]]
        output = self.model.generate(
            **inputs, **self.search(beam, width, width), eos_token_id=ends, pad_token_id=self.pad_id
        )
        texts = self.tokenizer.batch_decode(output[:, width:], skip_special_tokens=True)
        return [text.split("\n")[0] for text in texts]
