"""Beam search. It finds what fairseq's does, and each sentence has a limit of its own."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import torch
from torch.nn import functional

from isomt.translation.fairseq_models.subwords import EOS, PAD

_BLOCK = 64
_LOGITS_IN_CACHE, _FEWEST_ROWS = 1 << 19, 256  # fewer would not pay for reading the weights


class Decoding(ABC):
    """A model in the middle of a batch. Each row is a hypothesis, and a sentence's are adjacent."""

    vocabulary_size: int

    @abstractmethod
    def states(self, tokens: torch.Tensor) -> torch.Tensor:
        """What predicts the token after each row's. It is called once for each position."""

    @abstractmethod
    def logits(self, states: torch.Tensor) -> torch.Tensor:
        """Of any of those rows."""

    @abstractmethod
    def go_on_with(self, rows: torch.Tensor, sentences: torch.Tensor | None) -> None:
        """The rows that the next step extends; and if some sentences have ended, the others.

        Both are in their new order.
        """


def _maxima_of_blocks(lprobs: torch.Tensor) -> torch.Tensor:
    """The last block may be shorter."""
    whole = (lprobs.size(1) - 1) // _BLOCK
    earlier = lprobs[:, : whole * _BLOCK].unflatten(1, (whole, _BLOCK)).amax(dim=2)
    return torch.cat([earlier, lprobs[:, whole * _BLOCK :].amax(dim=1, keepdim=True)], dim=1)


def _best_extensions(
    lprobs: torch.Tensor, scores: torch.Tensor, count: int
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """For each sentence, the best first: their scores, the hypotheses they extend, their tokens.

    `topk` is slow and `amax` fast, so only the blocks of tokens with the best maxima are ranked.
    """
    maxima, vocabulary = _maxima_of_blocks(lprobs), lprobs.size(1)
    bounds = (maxima + scores.view(-1, 1)).view(len(scores), -1)
    blocks = bounds.topk(min(count, bounds.size(1))).indices
    parents, firsts = blocks // maxima.size(1), blocks % maxima.size(1) * _BLOCK
    tokens = firsts[:, :, None] + torch.arange(_BLOCK, device=scores.device)
    is_beyond, tokens = tokens >= vocabulary, tokens.clamp(max=vocabulary - 1)
    places = (parents[:, :, None] * vocabulary + tokens).flatten(1)
    candidates = lprobs.view(len(scores), -1).gather(1, places).view_as(tokens)
    candidates += scores.gather(1, parents)[:, :, None]
    totals, best = candidates.masked_fill_(is_beyond, -torch.inf).flatten(1).topk(count)
    return totals, parents.gather(1, best // _BLOCK), tokens.flatten(1).gather(1, best)


def _forbid(lprobs: torch.Tensor, step: int, tags: list[int], must_end: list[bool]) -> None:
    lprobs[:, PAD] = -torch.inf
    if step == 0 and not tags:
        lprobs[:, EOS] = -torch.inf
    if any(must_end):
        ending = torch.tensor(must_end, device=lprobs.device)[:, None, None]
        by_sentence = lprobs.view(len(must_end), -1, lprobs.size(1))
        by_sentence[:, :, :EOS].masked_fill_(ending, -torch.inf)
        by_sentence[:, :, EOS + 1 :].masked_fill_(ending, -torch.inf)


def _in_pieces(
    decoding: Decoding, states: torch.Tensor, sentences: int
) -> Iterator[tuple[slice, torch.Tensor]]:
    """The log probabilities of some sentences at a time: on a CPU, as many as fit in its cache."""
    hypotheses = len(states) // sentences
    rows = max(_LOGITS_IN_CACHE // decoding.vocabulary_size, _FEWEST_ROWS)
    size = max(1, rows // hypotheses) if states.is_cpu else sentences
    for start in range(0, sentences, size):
        logits = decoding.logits(states[start * hypotheses : (start + size) * hypotheses])
        yield slice(start, start + size), logits.float().log_softmax(dim=1)


def _with_gaps_filled(is_going_on: list[bool]) -> list[int]:
    """The places of the sentences that go on. The last move into the gaps, so that few move."""
    places = [place for place, goes_on in enumerate(is_going_on) if goes_on]
    return [place if is_going_on[place] else places.pop() for place in range(len(places))]


def beam_search(
    decoding: Decoding, start: list[int], limits: list[int], beam: int, device: torch.device
) -> list[list[int]]:
    """Each sentence's best translation, by its mean log probability.

    `start` is the decoder's first input, and then any tags that it is made to write.
    """
    first, *tags = start
    ended: list[list[tuple[float, list[int]]]] = [[] for _ in limits]
    live = list(range(len(limits)))
    tokens = torch.full((len(live), 1), first, device=device)
    scores = torch.zeros(len(live), 1, device=device)
    for step in range(max(limits) + 1):
        pieces = _in_pieces(decoding, decoding.states(tokens), len(live))
        if step < len(tags):
            for some, lprobs in pieces:
                scores[some] += lprobs[:, tags[step], None]
            tokens = functional.pad(tokens, (0, 1), value=tags[step])
            continue
        must_end, best = [limits[sentence] <= step for sentence in live], []
        for some, lprobs in pieces:
            _forbid(lprobs, step, tags, must_end[some])
            best.append(_best_extensions(lprobs, scores[some], 2 * beam))
        totals, parents, newest = map(torch.cat, zip(*best, strict=True))
        parents += torch.arange(len(live), device=device)[:, None] * scores.size(1)

        is_end = (newest == EOS) & (totals > -torch.inf)
        places = is_end[:, :beam].nonzero(as_tuple=True)
        found = (places[0], totals[places] / (step + 1), tokens[parents[places], 1:])
        for place, score, translation in zip(*(part.tolist() for part in found), strict=True):
            if len(ended[live[place]]) < beam:
                ended[live[place]].append((score, translation))

        remain = _with_gaps_filled(
            [len(ended[sentence]) < beam and limits[sentence] > step for sentence in live]
        )
        if not remain:
            break
        remaining = torch.tensor(remain, device=device)
        going_on = remaining[:, None], is_end[remaining].byte().argsort(stable=True)[:, :beam]
        rows, scores = parents[going_on].flatten(), totals[going_on]
        tokens = torch.cat([tokens[rows], newest[going_on].view(-1, 1)], dim=1)
        decoding.go_on_with(rows, remaining if len(remain) < len(live) else None)
        live = [live[place] for place in remain]
    # None has ended only where the model's weights are not finite.
    return [max(found, key=lambda scored: scored[0])[1] if found else [] for found in ended]
