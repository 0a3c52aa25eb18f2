"""Text to a fairseq model's ids and back, for one side."""

from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import sentencepiece
from fairseq.data import Dictionary

from isomt.errors import IsomtError

PAD, EOS = 1, 2  # in every fairseq dictionary


@dataclass
class Subwords:
    processor: Any
    dictionary: Dictionary
    reserved: set[int]
    copies: int = 0  # how many entries at the dictionary's end repeat those before them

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

    def doubled(self) -> "Subwords":
        """With a second copy of every symbol but BOS, padding and EOS."""
        dictionary, originals = deepcopy(self.dictionary), self.dictionary.symbols[EOS + 1 :]
        for symbol in originals:
            dictionary.add_symbol(f"{symbol} copy")  # no piece holds a space
        return replace(self, dictionary=dictionary, copies=len(originals))

    @property
    def _originals(self) -> int:
        return len(self.dictionary) - self.copies

    def encode(self, text: str) -> list[int]:
        ids = map(self.dictionary.index, self.processor.encode(text, out_type=str))
        return [self.dictionary.unk() if token in self.reserved else token for token in ids]

    def decode(self, ids: list[int]) -> str:
        ids = [token if token < self._originals else token - self.copies for token in ids]
        pieces = [self.dictionary[token] for token in ids if token not in self.reserved]
        return str(self.processor.decode_pieces(pieces)) if pieces else ""

    def stray_share(self) -> float:
        """Of the dictionary's entries. Rare single characters may be there without being pieces."""
        pieces = set(self.processor.id_to_piece(list(range(len(self.processor)))))
        longer = [
            symbol
            for token, symbol in enumerate(self.dictionary.symbols[: self._originals])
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
