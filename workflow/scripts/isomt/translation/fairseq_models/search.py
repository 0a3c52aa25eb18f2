"""Beam search. It finds what fairseq's does, and each sentence has a limit of its own."""

from abc import ABC, abstractmethod

import torch
from torch.nn import functional

from isomt.translation.fairseq_models.subwords import EOS, PAD

_BLOCK = 64


class Decoding(ABC):
    """A model in the middle of a batch. Each row is a hypothesis, and a sentence's are adjacent."""

    @abstractmethod
    def logits(self, tokens: torch.Tensor) -> torch.Tensor:
        """Of the token after each row's. It is called once for each position, in order."""

    @abstractmethod
    def go_on_with(self, rows: torch.Tensor, sentences: torch.Tensor | None) -> None:
        """The rows that the next step extends; and if some sentences have ended, the others."""


def _best_extensions(
    lprobs: torch.Tensor, scores: torch.Tensor, count: int
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """For each sentence, the best first: their scores, the hypotheses they extend, their tokens.

    `topk` is slow and `amax` fast, so only the blocks of tokens with the best maxima are ranked.
    """
    sentences = len(scores)
    blocks = functional.pad(lprobs, (0, -lprobs.size(1) % _BLOCK), value=-torch.inf)
    blocks, in_a_row = blocks.view(sentences, -1, _BLOCK), blocks.size(1) // _BLOCK
    so_far = scores.repeat_interleave(in_a_row, dim=1)
    chosen = (blocks.amax(dim=2) + so_far).topk(min(count, blocks.size(1))).indices
    sentence = torch.arange(sentences, device=scores.device)[:, None]
    candidates = blocks[sentence, chosen] + so_far.gather(1, chosen)[:, :, None]
    totals, places = candidates.flatten(1).topk(count)
    block = chosen.gather(1, places // _BLOCK)
    tokens = block % in_a_row * _BLOCK + places % _BLOCK
    return totals, block // in_a_row, tokens.clamp(max=lprobs.size(1) - 1)


def _forbid(lprobs: torch.Tensor, step: int, tags: list[int], must_end: list[bool]) -> None:
    lprobs[:, PAD] = -torch.inf
    if step == 0 and not tags:
        lprobs[:, EOS] = -torch.inf
    if any(must_end):
        ending = torch.tensor(must_end, device=lprobs.device)[:, None, None]
        by_sentence = lprobs.view(len(must_end), -1, lprobs.size(1))
        by_sentence[:, :, :EOS].masked_fill_(ending, -torch.inf)
        by_sentence[:, :, EOS + 1 :].masked_fill_(ending, -torch.inf)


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
        lprobs = decoding.logits(tokens).float().log_softmax(dim=1)
        if step < len(tags):
            scores += lprobs[:, tags[step], None]
            tokens = functional.pad(tokens, (0, 1), value=tags[step])
            continue
        must_end = [limits[sentence] <= step for sentence in live]
        _forbid(lprobs, step, tags, must_end)
        totals, parents, newest = _best_extensions(lprobs, scores, 2 * beam)
        parents += torch.arange(len(live), device=device)[:, None] * scores.size(1)

        is_end = (newest == EOS) & (totals > -torch.inf)
        places = is_end[:, :beam].nonzero(as_tuple=True)
        found = (places[0], totals[places] / (step + 1), tokens[parents[places], 1:])
        for place, score, translation in zip(*(part.tolist() for part in found), strict=True):
            if len(ended[live[place]]) < beam:
                ended[live[place]].append((score, translation))

        remain = [
            place
            for place, sentence in enumerate(live)
            if len(ended[sentence]) < beam and not must_end[place]
        ]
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
