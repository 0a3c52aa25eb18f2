"""Text to a hub model's ids. A prompt's special tokens are special, and a sentence's are text."""

import re
from typing import Any


class Prompt(str):
    """Text that the model's user wrote, and not the corpus."""


class Tokenizing:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        added = (
            token.content for token in tokenizer.added_tokens_decoder.values() if token.special
        )
        # Of a folder that version 4 saved, `all_special_tokens` lacks the languages' tags.
        self.special = {*added, *tokenizer.all_special_tokens}
        longest_first = sorted(self.special, key=len, reverse=True)
        self._marks = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")

    def _call(self, text: str, target: bool, framed: bool = False, marks: bool = True) -> list[int]:
        side = {"text_target" if target else "text": text}
        encoded = self._tokenizer(**side, add_special_tokens=framed, split_special_tokens=not marks)
        return list(encoded["input_ids"])

    def frame(self, target: bool = False) -> tuple[list[int], list[int]]:
        """What the tokenizer puts before and after any text: BOS, a language's tag, EOS."""
        framed, bare = self._call("a", target, framed=True), self._call("a", target)
        start = next(at for at in range(len(framed)) if framed[at : at + len(bare)] == bare)
        return framed[:start], framed[start + len(bare) :]

    def spelt(self, ids: list[int]) -> str:
        """A frame's tokens as text."""
        return "".join(self._tokenizer.convert_ids_to_tokens(ids))

    def codes_of_tags(self, pattern: str) -> list[str]:
        """The pattern's group, in each token of the source's vocabulary that it matches."""
        matches = map(re.compile(pattern).fullmatch, self._tokenizer.get_vocab())
        return [match[1] for match in matches if match]

    def ids(self, *pieces: str, target: bool = False) -> list[int]:
        """Of the pieces as one text, without a frame."""
        if not any(self._marks.search(piece) for piece in pieces if not isinstance(piece, Prompt)):
            return self._call("".join(pieces), target)
        stretches = [""]  # text and a mark in turn
        for piece in pieces:
            first, *rest = self._marks.split(piece) if isinstance(piece, Prompt) else [piece]
            stretches[-1] += first
            stretches += rest
        return [
            token
            for place, stretch in enumerate(stretches)
            for token in self._call(stretch, target, marks=place % 2 == 1)
        ]
