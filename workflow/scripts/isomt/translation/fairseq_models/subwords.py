"""Text to a fairseq model's ids and back, for one side."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sentencepiece
from fairseq.data import Dictionary

from isomt.errors import IsomtError


@dataclass
class Subwords:
    processor: Any
    dictionary: Dictionary
    reserved: set[int]

    @classmethod
    def load(cls, model: Path, dictionary: Path, symbols: list[str]) -> "Subwords":
        try:
            processor = sentencepiece.SentencePieceProcessor(model_file=str(model))
        except (OSError, RuntimeError):
            raise IsomtError(f"{model} is not a SentencePiece model.") from None
        try:
            words = Dictionary.load(str(dictionary))
        except Exception as error:  # fairseq raises the base class for a wrong encoding
            raise IsomtError(f"{dictionary} is not a fairseq dictionary: {error}") from None
        reserved = {words.bos(), words.pad(), words.eos(), *map(words.add_symbol, symbols)}
        return cls(processor, words, reserved)

    def encode(self, text: str) -> list[int]:
        ids = map(self.dictionary.index, self.processor.encode(text, out_type=str))
        return [self.dictionary.unk() if token in self.reserved else token for token in ids]

    def decode(self, ids: list[int]) -> str:
        pieces = [self.dictionary[token] for token in ids if token not in self.reserved]
        return str(self.processor.decode_pieces(pieces)) if pieces else ""

    def stray_share(self) -> float:
        """Of the dictionary's entries. Rare single characters may be there without being pieces."""
        pieces = set(self.processor.id_to_piece(list(range(len(self.processor)))))
        longer = [
            symbol
            for token, symbol in enumerate(self.dictionary.symbols)
            if len(symbol) > 1 and token not in self.reserved
        ]
        return sum(symbol not in pieces for symbol in longer) / max(1, len(longer))

    def tag(self, symbol: str | None) -> list[int]:
        if symbol and symbol not in self.dictionary:
            raise IsomtError(
                f"The dictionary has no tag '{symbol}'. Check the imported model's `languages`, "
                "`tag_format` and `language_names`."
            )
        return [self.dictionary.index(symbol)] if symbol else []
