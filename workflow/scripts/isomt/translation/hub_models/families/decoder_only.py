"""Language models, which read the prompt and then the target. Only the target is measured."""

from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any

import torch
from boltons.iterutils import flatten
from transformers import AutoModelForCausalLM

from isomt.errors import IsomtError
from isomt.specs import Direction, is_one_language
from isomt.storage.bitext import Pair
from isomt.translation.hub_models.chat import ChatTemplate
from isomt.translation.hub_models.encoders import is_an_encoder
from isomt.translation.hub_models.family import HubFamily, around_source
from isomt.translation.hub_models.final_norms import before_final_norms, last_layers_outputs
from isomt.translation.hub_models.tokenizing import Prompt
from isomt.translation.translator import UNSCORED, Example, Pass, Tokens

_PROMPT = "{source_language}: {source}\n{target_language}:"
_REQUEST = (
    "Translate from {source_language} to {target_language}. Answer with the translation alone."
    "\n\n{source}"
)


class CausalModel(HubFamily):
    name = "decoder-only"
    auto_class = AutoModelForCausalLM

    @classmethod
    def recognises(cls, config: Any) -> bool:
        return not (config.is_encoder_decoder or is_an_encoder(config))

    @cached_property
    def _chat(self) -> ChatTemplate:
        return ChatTemplate(self.card.setting, self.model, self.tokenizer)

    def uses_chat(self, direction: Direction) -> bool:
        if self.card.chat is not None:
            return self.card.chat
        return not direction.prompt and self._chat.is_learnt

    def labels_to_learn(self, example: Example, direction: Direction) -> list[int]:
        is_chat = self.uses_chat(direction)
        end = self._chat.ends_of_turn[0] if is_chat else self.tokenizer.eos_token_id
        return [*example.labels[:-1], end]

    def _prompt(self, direction: Direction) -> tuple[list[int], str, str, str]:
        """Any BOS; the text before and after the source; and what parts that from the target."""
        is_chat = self.uses_chat(direction)
        prompt = direction.prompt or (_REQUEST if is_chat else _PROMPT)
        before, after = around_source(prompt, direction)
        if not is_chat:
            opening, after = self.tokenizing.frame()[0], after.rstrip(" ")
            has_distinct_bos = (
                bool(opening) and self.tokenizing.ids(Prompt(before))[:1] == opening[:1]
            )
            return (
                [] if has_distinct_bos else opening,
                before,
                after,
                "" if after.endswith("\n") else " ",
            )
        before, after = self._chat.around_source(before, after)
        return [], before, after.rstrip(" "), " " if after.endswith(" ") else ""

    def prompt_used(self, direction: Direction) -> str | None:
        if is_one_language(direction.pair):
            return None
        opening, before, after, _ = self._prompt(direction)
        return f"{self.tokenizing.spelt(opening)}{before}{{source}}{after}"

    def _without_a_prompt(self, sentence: str) -> Example:
        """After a token that is not measured, since the first position's states are often huge."""
        marks = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id
        opening = self.tokenizing.frame()[0] or [mark for mark in marks if mark is not None][:1]
        ids, start = opening + self.tokenizing.ids(sentence), len(opening)
        return Example(None, Tokens(ids, range(start, len(ids)), start), [*ids[1:], UNSCORED])

    def encode(self, pair: Pair, direction: Direction) -> Example:
        if is_one_language(direction.pair):
            return self._without_a_prompt(pair[1])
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
        stacks = {"decoder": self.model.get_decoder()}
        with ExitStack() as hooks, last_layers_outputs(stacks) as of_last_layers:
            for module in self.model.get_decoder().children():
                if isinstance(module, torch.nn.Linear):
                    hook = module.register_forward_pre_hook(lambda _, read: projected.extend(read))
                    hooks.enter_context(hook)
            output = self.model(**inputs, output_hidden_states=True, use_cache=False)
        *earlier, last = output.hidden_states
        if last.size(-1) != earlier[-1].size(-1):  # narrowed for the output layer, as in OPT-350m
            last = projected[-1]
        states = {"decoder": [*earlier, last]}
        return Pass(states, lambda: output.logits, before_final_norms(of_last_layers, states))

    @cached_property
    def _ends(self) -> list[int]:
        """EOS, the end of a chat's turn, and a line break if it can write one."""
        ends = [self.tokenizer.eos_token_id, self.model.generation_config.eos_token_id]
        with suppress(IsomtError):  # it has no template that can be used
            ends += self._chat.ends_of_turn
        ends += [
            token for token in self.tokenizing.ids("\n") if "\n" in self.tokenizer.decode([token])
        ]
        return sorted(set(flatten(ends)) - {None})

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
