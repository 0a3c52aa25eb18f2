"""What the hub's encoder-decoders share. Their families differ in how they name languages."""

from abc import abstractmethod

import torch
from transformers import AutoModelForSeq2SeqLM

from isomt.errors import IsomtError, unknown
from isomt.specs import Direction
from isomt.storage.bitext import Pair
from isomt.translation.hub_models.family import HubFamily, around_source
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
        raise IsomtError(f"imported.{self.model_name}.language_names: {fault}")

    def _tokens(self, text: str, target: bool) -> Tokens:
        """With the tokenizer's tag and EOS around the text's own."""
        ids, bare = self.ids(text, True, target), self.ids(text, False, target)
        starts = range(len(ids) - len(bare) + 1)
        start = next(index for index in starts if ids[index : index + len(bare)] == bare)
        return Tokens(ids, range(start, start + len(bare)))

    def encode(self, pair: Pair, direction: Direction) -> Example:
        before, after = around_source(self.select_languages(direction), direction)
        source = self._tokens(before + pair[0] + after, target=False)
        sentence = range(
            source.content.start + len(self.ids(before.rstrip())),
            source.content.stop - len(self.ids(after)),
        )
        target = self._tokens(pair[1], target=True)
        previous = [self.model.config.decoder_start_token_id, *target.ids[:-1]]
        shifted = range(target.content.start + 1, target.content.stop + 1)
        labels = [UNSCORED] * target.content.start + target.ids[target.content.start :]
        return Example(Tokens(source.ids, sentence), Tokens(previous, shifted), labels)

    def _encoder_input(self, batch: list[Example]) -> dict[str, torch.Tensor]:
        return self.inputs([example.side("encoder").ids for example in batch])

    def run(self, batch: list[Example]) -> Pass:
        output = self.model(
            **self._encoder_input(batch),
            decoder_input_ids=self.pad([example.decoder.ids for example in batch], self.pad_id),
            output_hidden_states=True,
            use_cache=False,
        )
        states = {
            "encoder": list(output.encoder_hidden_states),
            "decoder": list(output.decoder_hidden_states),
        }
        return Pass(states, lambda: output.logits)

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        inputs = self._encoder_input(batch)
        search = self.search(beam, inputs["input_ids"].size(1), taken=1)
        if (first := batch[0].decoder).content.start > 1:
            search["forced_bos_token_id"] = first.ids[1]
        output = self.model.generate(**inputs, **search)
        return list(self.tokenizer.batch_decode(output, skip_special_tokens=True))
