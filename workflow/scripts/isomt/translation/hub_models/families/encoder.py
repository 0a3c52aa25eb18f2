"""Encoders such as mBERT and XLM-R. They read one language at a time, and write nothing."""

from typing import Any, NoReturn

from transformers import AutoModel

from isomt.errors import IsomtError
from isomt.specs import Direction, is_one_language
from isomt.storage.bitext import Pair
from isomt.translation.hub_models.encoders import is_an_encoder
from isomt.translation.hub_models.family import HubFamily
from isomt.translation.hub_models.final_norms import before_final_norms, last_layers_outputs
from isomt.translation.model_files import ModelCard
from isomt.translation.translator import Example, Pass, Tokens


class Encoder(HubFamily):
    name = "encoder"
    auto_class = AutoModel

    def __init__(self, card: ModelCard, model: Any, tokenizer: Any) -> None:
        super().__init__(card, model, tokenizer)
        # RoBERTa and its kin have two positions more than they can read.
        self.max_positions = min(self.max_positions, tokenizer.model_max_length)

    @classmethod
    def recognises(cls, config: Any) -> bool:
        return is_an_encoder(config)

    def _refuse_to_write(self) -> NoReturn:
        raise IsomtError(
            f"{self.card.setting}: this {self.model.config.model_type} model is an encoder, whose "
            "tokens attend to later ones, so it cannot write or score a translation. Set "
            "`huggingface` to another model. To measure this one, list single languages in its "
            "group, as in [en, de], or give `isomt inspect` the option --each-language."
        )

    def encode(self, pair: Pair, direction: Direction) -> Example:
        if not is_one_language(direction.pair):
            self._refuse_to_write()
        (opening, closing), sentence = self.tokenizing.frame(), self.tokenizing.ids(pair[1])
        content = range(len(opening), len(opening) + len(sentence))
        tokens = Tokens([*opening, *sentence, *closing], content)
        return Example(tokens, tokens, labels=[])  # `run` gives no states for a decoder

    def run(self, batch: list[Example]) -> Pass:
        inputs = self.inputs([example.side("encoder").ids for example in batch])
        with last_layers_outputs({"encoder": self.model}) as of_last_layers:
            output = self.model(**inputs, output_hidden_states=True)
        states = {"encoder": [*output.hidden_states[:-1], output.last_hidden_state]}
        return Pass(states, self._refuse_to_write, before_final_norms(of_last_layers, states))

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        self._refuse_to_write()
