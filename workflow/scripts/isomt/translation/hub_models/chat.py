"""A model's chat template: the text that it writes, and whether the model has learnt it."""

from datetime import datetime
from functools import cached_property
from statistics import fmean
from typing import Any

import torch
from boltons.iterutils import flatten
from jinja2 import TemplateError

from isomt.errors import IsomtError

_SOURCE, _ANSWER = "\ue000", "\ue001"  # hold their places in a template
_TODAY = datetime(2025, 1, 1)  # some templates write the date, which must not differ between jobs
_FINISHED_EXCHANGES = (
    ("Translate into English, and say nothing else: Il pleut.", "It is raining."),
    ("What is the capital of France? Answer in one sentence.", "The capital of France is Paris."),
    ("Repeat this sentence and say nothing else: The door is open.", "The door is open."),
    ("Answer with the corrected sentence alone: She have two dogs.", "She has two dogs."),
)
_LIKELY_TO_END = 0.3  # docs/imported-models.md has two models' values


class ChatTemplate:
    def __init__(self, setting: str, model: Any, tokenizer: Any) -> None:
        self._setting, self._model, self._tokenizer = f"{setting}.chat", model, tokenizer

    def _refusal(self, cause: str) -> IsomtError:
        return IsomtError(f"{self._setting}: {cause}. Set `chat: false` to do without one.")

    def _around_answer(self, request: str) -> tuple[str, str]:
        if not self._tokenizer.chat_template:
            raise self._refusal("this model has no chat template")
        if "source_lang_code" in str(self._tokenizer.chat_template):
            raise IsomtError(
                f"{self._setting}: this is TranslateGemma's template, which takes language codes "
                "and no request in words. Set `chat: false`, and give the text that it writes "
                "around a sentence as `prompt`."
            )
        turns = [{"role": "user", "content": request}, {"role": "assistant", "content": _ANSWER}]
        date = {"date_string": _TODAY.strftime("%d %b %Y"), "strftime_now": _TODAY.strftime}
        try:
            text = self._tokenizer.apply_chat_template(turns, tokenize=False, **date)
        except (TemplateError, TypeError, ValueError) as error:
            raise self._refusal(f"this model's template fails on plain text ({error})") from None
        before, _, after = text.partition(_ANSWER)
        if before.count(_SOURCE) != request.count(_SOURCE):
            raise self._refusal("this model's template does not write the request once")
        return before, after

    def around_source(self, before: str, after: str) -> tuple[str, str]:
        """From the request's text around the source, all the text around it up to the answer."""
        before, after = self._around_answer(before + _SOURCE + after)[0].split(_SOURCE)
        return before, after

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    @cached_property
    def _closing(self) -> tuple[list[int], list[int]]:
        """The ids between an answer and the end of its turn, and those that can be that end."""
        ids = self._ids(self._around_answer(f"Translate: {_SOURCE}")[1])
        added = self._tokenizer.added_tokens_decoder
        for position, token in enumerate(ids):
            if token in added and added[token].content.strip():
                return ids[:position], [token]
        # In some templates only the start of the next turn ends an answer, and it serves as EOS.
        ends = [self._tokenizer.eos_token_id, self._model.generation_config.eos_token_id]
        return ids, sorted(set(flatten(ends)) - {None})

    @property
    def ends_of_turn(self) -> list[int]:
        return self._closing[1]

    @torch.no_grad()
    def _chance_of_ending(self, request: str, answer: str) -> float:
        gap, ends = self._closing
        ids = self._ids(self._around_answer(request)[0] + answer) + gap
        logits = self._model(torch.tensor([ids], device=self._model.device), use_cache=False).logits
        # A model may leave out the template's white space.
        chances = logits[0, -1 - len(gap) :].float().softmax(dim=-1)
        return float(chances[:, ends].sum(dim=-1).max())

    @cached_property
    def is_learnt(self) -> bool:
        """Whether the model ends its turn after a finished answer.

        Its files cannot tell: a base model may name the end of a turn as its EOS, and a chat model
        may not.
        """
        if not self._tokenizer.chat_template:
            return False
        chances = [self._chance_of_ending(*exchange) for exchange in _FINISHED_EXCHANGES]
        return fmean(chances) > _LIKELY_TO_END
