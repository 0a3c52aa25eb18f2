"""Language models, which read the prompt and then the target. Only the target is measured."""

from contextlib import ExitStack
from functools import cached_property
from typing import Any

import torch
from boltons.iterutils import flatten
from transformers import AutoModelForCausalLM

from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.storage.bitext import Pair
from isomt.translation.hub_models.family import HubFamily, around_source
from isomt.translation.hub_models.tokenizing import Prompt
from isomt.translation.translator import UNSCORED, Example, Pass, Tokens

_PROMPT = "{source_language}: {source}\n{target_language}:"
_REQUEST = (
    "Translate from {source_language} to {target_language}. Answer with the translation alone."
    "\n\n{source}"
)
_SOURCE, _ANSWER = "\ue000", "\ue001"  # hold their places in a template


class DecoderOnly(HubFamily):
    name = "decoder-only"
    auto_class = AutoModelForCausalLM

    @classmethod
    def recognises(cls, config: Any) -> bool:
        return not config.is_encoder_decoder

    def _as_chat(self, request: str) -> str:
        """All that the template puts before the answer."""
        if not self.tokenizer.chat_template:
            raise IsomtError(f"imported.{self.card.name}.chat: this model has no chat template")
        turns = [{"role": "user", "content": request}, {"role": "assistant", "content": _ANSWER}]
        # Some templates would write today's date.
        text = self.tokenizer.apply_chat_template(turns, tokenize=False, date_string="01 Jan 2025")
        return str(text.split(_ANSWER)[0])

    def _prompt(self, direction: Direction) -> tuple[list[int], str, str, str]:
        """Any BOS; the text before and after the source; and what parts that from the target."""
        is_chat = self.card.chat
        if is_chat is None:
            is_chat = bool(self.tokenizer.chat_template) and not direction.prompt
        prompt = direction.prompt or (_REQUEST if is_chat else _PROMPT)
        before, after = around_source(prompt, direction)
        if not is_chat:
            opening, after = self.tokenizing.frame()[0], after.rstrip(" ")
            has_own_bos = bool(opening) and self.tokenizing.ids(Prompt(before))[:1] == opening[:1]
            return (
                [] if has_own_bos else opening,
                before,
                after,
                "" if after.endswith("\n") else " ",
            )
        before, after = self._as_chat(before + _SOURCE + after).split(_SOURCE)
        return [], before, after.rstrip(" "), " " if after.endswith(" ") else ""

    def encode(self, pair: Pair, direction: Direction) -> Example:
        opening, before, after, space = self._prompt(direction)
        prompt = Prompt(before), pair[0], Prompt(after)
        alone = opening + self.tokenizing.ids(*prompt)
        ids = opening + self.tokenizing.ids(*prompt, space + pair[1])
        # The target starts where the tokens stop being the prompt's own.
        changed = (place for place, token in enumerate(alone) if ids[place : place + 1] != [token])
        start = next(changed, len(alone))
        labels = [UNSCORED] * (start - 1) + ids[start:] + [UNSCORED]
        return Example(None, Tokens(ids, range(start, len(ids)), pooled_from=start), labels)

    def run(self, batch: list[Example]) -> Pass:
        inputs, projected = self.inputs([example.decoder.ids for example in batch]), []
        with ExitStack() as hooks:
            for module in self.model.get_decoder().children():
                if isinstance(module, torch.nn.Linear):
                    hook = module.register_forward_pre_hook(lambda _, read: projected.extend(read))
                    hooks.enter_context(hook)
            output = self.model(**inputs, output_hidden_states=True, use_cache=False)
        *earlier, last = output.hidden_states
        if last.size(-1) != earlier[-1].size(-1):  # narrowed for the output layer, as in OPT-350m
            last = projected[-1]
        return Pass({"decoder": [*earlier, last]}, lambda: output.logits)

    @cached_property
    def _ends(self) -> list[int]:
        """Its own, such as the end of a chat's turn, and a line break if it can write one."""
        own = [self.tokenizer.eos_token_id, self.model.generation_config.eos_token_id]
        breaks = [own for own in self.tokenizing.ids("\n") if "\n" in self.tokenizer.decode([own])]
        return sorted(set(flatten([own, breaks])) - {None})

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        prompts = [example.decoder.ids[: example.decoder.pooled_from] for example in batch]
        inputs = self.inputs(prompts, left=True)
        width = inputs["input_ids"].size(1)
        output = self.model.generate(
            **inputs,
            **self.search(beam, width, width),
            eos_token_id=self._ends,
            pad_token_id=self.pad_id,
        )
        texts = self.tokenizer.batch_decode(output[:, width:], skip_special_tokens=True)
        return [text.split("\n")[0] for text in texts]
