"""Fonts for the letters of a user's labels that matplotlib's font lacks."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from isomt.jobs.findings import warn


def _font_files() -> Iterator[Path]:
    """The env's, which include Chinese, Japanese and Korean, and then the machine's."""
    from matplotlib import font_manager

    for folders in ([str(Path(sys.prefix, "fonts"))], None):
        files = map(Path, font_manager.findSystemFonts(folders))
        yield from sorted(
            files, key=lambda file: ("Sans" not in file.name, "Regular" not in file.name, file)
        )


def _lacking(letters: set[str], file: Path | str) -> set[str]:
    from matplotlib import font_manager

    font = font_manager.get_font(file)
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def use_fonts_with_the_letters(figure: Any) -> None:
    from matplotlib import font_manager, rcParams
    from matplotlib.text import Text

    texts = figure.findobj(Text)
    letters = {letter for text in texts for letter in text.get_text() if letter.isalpha()}
    missing = _lacking(letters, font_manager.findfont(font_manager.FontProperties()))
    if not missing:
        return
    families = list(rcParams["font.family"])
    for file in _font_files():
        if missing and (left := _lacking(missing, file)) != missing:
            font_manager.fontManager.addfont(file)
            families, missing = [*families, font_manager.get_font(file).family_name], left
    for text in texts:
        text.set_fontfamily(families)
    if missing:
        warn(
            "the figures",
            f"no font on this machine has the letters {''.join(sorted(missing))} of a label, so "
            "they are drawn as boxes. Install a font for that script, or change the `label`.",
        )
