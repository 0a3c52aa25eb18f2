"""What counts as a word where texts are compared by their words, in any script."""

import re

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han have no spaces, so each character is a word.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = r"\s!-/:-@\[-`{-~\u2000-\u206f\u3000-\u303f"
WORD_OR_MARK = rf"[{_UNSPACED}]|[^{_UNSPACED}{_MARKS}]+|\S"
_TELLING_WORD = re.compile(rf"[{_UNSPACED}]|[^{_UNSPACED}{_MARKS}\d]{{2,}}")


def telling_words(text: str) -> set[str]:
    """Those that say something of its language: no marks, numbers or lone letters."""
    return set(_TELLING_WORD.findall(text.lower()))
