"""Text that another tool has already tokenised, escaped or split into subwords."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from boltons.strutils import human_readable_list

from isomt.jobs.findings import quoted, warn


class _Trace(NamedTuple):
    words: str
    pattern: re.Pattern
    share: float  # of one side's sentences. Raw text has a few of each by chance


_TRACES = (
    _Trace("split into subwords", re.compile(r"\S@@( |$)|(^| )▁|\w ##\w|￭"), 0.1),
    _Trace("escaped", re.compile(r"&(apos|quot|amp|lt|gt|#\d+);"), 0.05),
    _Trace("tokenised", re.compile(r"\w [.,]( |$)"), 0.3),
)


def warn_if_preprocessed(sources: Sequence[str], targets: Sequence[str], name: str) -> None:
    found = {}
    for trace in _TRACES:
        for side in (sources, targets):
            marked = list(filter(trace.pattern.search, side))
            if len(marked) > trace.share * len(side):
                found[trace.words] = marked[0]
    if found:
        example = next(iter(found.values()))
        warn(
            name,
            f"its text is already {human_readable_list(list(found))}{quoted(example)}. "
            "isomt takes raw text, and BLEU on this cannot be compared with BLEU on raw text. "
            "Give the raw files, unless you mean to compare with work that used these.",
        )
