"""What the hub's encoder-decoders share. Their families differ in how they name languages."""

from abc import abstractmethod

import torch
from transformers import AutoModelForSeq2SeqLM

from isomt.errors import IsomtError, unknown
from isomt.specs import Direction, is_one_language
from isomt.storage.bitext import Pair
from isomt.translation.hub_models.family import HubFamily, around_source
from isomt.translation.hub_models.final_norms import before_final_norms, last_layers_outputs
from isomt.translation.hub_models.tokenizing import Prompt
from isomt.translation.translator import UNSCORED, Example, Pass, Tokens


class EncoderDecoder(HubFamily):
    auto_class = AutoModelForSeq2SeqLM

    @abstractmethod
    def select_languages(self, direction: Direction) -> str:
        """Tell the tokenizer the languages, and return the prompt, which holds `{source}`."""

    def code_among(self, names: list[str], known: list[str]) -> str:
        """The first of a language's names that the model knows."""
        for name in names:
            if name in known:
                return name
        fault = unknown("language", names[min(1, len(names) - 1)], known)
        raise IsomtError(f"{self.card.setting}.language_names: {fault}")

    def first_input(self, closing_ids: list[int]) -> int:
        """What the decoder starts with, given what the tokenizer puts after a target."""
        return int(self.model.config.decoder_start_token_id)

    def _prompt(self, direction: Direction) -> tuple[str, str]:
        if is_one_language(direction.pair):
            raise IsomtError(
                f"{self.card.setting}: this is an encoder-decoder, which needs a language pair, "
                f"and not '{direction.pair}' alone. Measure it apart from encoders."
            )
        if self.card.chat:
            raise IsomtError(f"{self.card.setting}.chat: this is for decoder-only models")
        return around_source(self.select_languages(direction), direction)

    def prompt_used(self, direction: Direction) -> str:
        before, after = self._prompt(direction)
        opening, closing = map(self.tokenizing.spelt, self.tokenizing.frame())
        return f"{opening}{before}{{source}}{after}{closing}"

    def encode(self, pair: Pair, direction: Direction) -> Example:
        before, after = self._prompt(direction)
        tokenizing = self.tokenizing
        opening, closing = tokenizing.frame()
        source = [*opening, *tokenizing.ids(Prompt(before), pair[0], Prompt(after)), *closing]
        sentence = range(
            len(opening) + len(tokenizing.ids(Prompt(before.rstrip()))),
            len(source) - len(closing) - len(tokenizing.ids(Prompt(after))),
        )
        (tags, ending), target = tokenizing.frame(target=True), tokenizing.ids(pair[1], target=True)
        previous = [self.first_input(ending), *tags, *target]
        labels = [UNSCORED] * len(tags) + target + [self.tokenizer.eos_token_id]
        decoder = Tokens(previous, range(1 + len(tags), len(previous)))
        return Example(Tokens(source, sentence), decoder, labels)

    def _encoder_input(self, batch: list[Example]) -> dict[str, torch.Tensor]:
        return self.inputs([example.side("encoder").ids for example in batch])

    def run(self, batch: list[Example]) -> Pass:
        previous = self.pad([example.decoder.ids for example in batch], self.pad_id)
        stacks = {"encoder": self.model.get_encoder(), "decoder": self.model.get_decoder()}
        with last_layers_outputs(stacks) as of_last_layers:
            output = self.model(
                **self._encoder_input(batch),
                decoder_input_ids=previous,
                output_hidden_states=True,
                use_cache=False,
            )
        states = {
            "encoder": list(output.encoder_hidden_states),
            "decoder": list(output.decoder_hidden_states),
        }
        return Pass(states, lambda: output.logits, before_final_norms(of_last_layers, states))

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        inputs = self._encoder_input(batch)
        starts = [example.decoder.ids[: example.decoder.content.start] for example in batch]
        search = self.search(beam, inputs["input_ids"].size(1), taken=len(starts[0]))
        output = self.model.generate(
            **inputs,
            **search,
            decoder_input_ids=self.pad(starts, self.pad_id),
            decoder_start_token_id=starts[0][0],
        )
        written = output[:, len(starts[0]) :]
        return list(self.tokenizer.batch_decode(written, skip_special_tokens=True))
