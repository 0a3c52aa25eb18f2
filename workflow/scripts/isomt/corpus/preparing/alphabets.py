"""As soon as the text is read: could each vocabulary hold even its characters?"""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from isomt.corpus.letters import native_characters
from isomt.corpus.preparing.settings import VocabularySpec, WantedVocabulary
from isomt.corpus.preparing.vocabulary import too_small
from isomt.corpus.sampling import sample_lines
from isomt.specs import Language
from isomt.storage import bitext
from isomt.storage.files import write_json

_MOST_PAIRS = 50_000
_SPECIALS, _BYTES = 4, 256
# Filters and sampling have yet to thin the text, so only a size below this share is sure to fail.
_SURELY_NEEDED = 0.75


def _characters(paths: list[Path], pairs: int, languages: list[Language]) -> Counter[str]:
    """Without those of other scripts, which the filters may remove."""
    counts: Counter[str] = Counter()
    for lines in sample_lines(paths, pairs):
        for side in bitext.columns(lines):
            counts.update("".join(side))
    pattern = native_characters(script for language in languages for script in language.scripts)
    seen = pl.Series(list(counts), dtype=pl.String)
    return Counter({letter: counts[letter] for letter in seen.filter(seen.str.contains(pattern))})


def _pieces_needed(counts: Counter[str], spec: VocabularySpec) -> int:
    covered = np.cumsum(sorted(counts.values(), reverse=True)) / counts.total()
    characters = int(np.searchsorted(covered, spec.character_coverage)) + 1
    return characters + _SPECIALS + len(spec.tags) + _BYTES * spec.byte_fallback


def check_alphabets(
    texts: dict[str, list[Path]],
    languages: dict[str, list[Language]],
    vocabularies: list[WantedVocabulary],
    most_pairs: int | None,
    balance: bool,
    output: Path,
) -> None:
    limits = [_MOST_PAIRS, most_pairs or _MOST_PAIRS]
    limits += [wanted.spec.max_sentences // 2 // len(wanted.pairs) + 1 for wanted in vocabularies]
    for paths in texts.values() if balance else []:
        limits.append(sum(len(lines) for path in paths for lines in bitext.line_batches(path)))
    counts = {
        pair: _characters(paths, min(limits), languages[pair]) for pair, paths in texts.items()
    }
    needed = {}
    for wanted in vocabularies:
        of_its_pairs = sum((counts[pair] for pair in wanted.pairs), Counter())
        needed[wanted.path] = pieces = _pieces_needed(of_its_pairs, wanted.spec)
        # One that has been built proves the estimate wrong; at a new size, building it tells.
        if wanted.spec.size < _SURELY_NEEDED * pieces and not Path(wanted.path).exists():
            raise too_small(wanted.setting, wanted.spec.size, pieces)
    write_json(output, needed)
