"""Which sentences a finished model reads together."""

from collections.abc import Iterator

WINDOW = 2000  # sentences that are sorted by length together, for translating


def of_like_length(lengths: dict[int, int], sentences: int, tokens: int) -> Iterator[list[int]]:
    order = sorted(lengths, key=lambda row: -lengths[row])
    while order:
        size = min(sentences, max(1, tokens // lengths[order[0]]))
        yield order[:size]
        order = order[size:]
