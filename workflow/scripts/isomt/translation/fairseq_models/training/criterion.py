"""fairseq's label-smoothed loss and its gradient, in fewer passes over the vocabulary."""

from typing import Any

import numpy as np
import torch
from fairseq.criterions.label_smoothed_cross_entropy import label_smoothed_nll_loss

from isomt.specs import Json
from isomt.translation.fairseq_models.family import FairseqFamily
from isomt.translation.fairseq_models.subwords import PAD
from isomt.translation.fast_cpu import computing_in, product, weights_gradient, with_round_rows
from isomt.translation.training.loss_terms import LOSS_TERMS
from isomt.translation.training.settings import Training

_LOGITS_IN_CACHE = 1 << 19
_LOGITS_ON_A_GPU = 1 << 28
_TINY = torch.finfo(torch.float32).tiny
_FP16_SCALE = 256  # or a probability of 1e-6 would round to nothing


def _rows_at_once(weights: torch.Tensor) -> int:
    """On a CPU few enough to stay in its cache, yet enough to pay for reading the weights."""
    vocabulary, width = weights.shape
    if weights.is_cuda:
        return _LOGITS_ON_A_GPU // vocabulary
    return max(_LOGITS_IN_CACHE // vocabulary, 2 * width)


@torch.no_grad()
def smoothed_gradients(
    states: torch.Tensor,
    weights: torch.Tensor,
    targets: torch.Tensor,
    smoothing: float,
    dtype: torch.dtype = torch.float32,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The summed negative log-likelihood, and the loss's gradient for the states and the weights.

    For the logits that gradient is softmax - others - on_label * onehot. Its constant term is a
    product of two sums, so a softmax is all that is ever built at the size of the vocabulary.
    """
    others = smoothing / (len(weights) - 1)
    on_label, scale = 1 - smoothing - others, _FP16_SCALE if dtype == torch.float16 else 1
    for_weights = (-others * states.sum(dim=0, dtype=torch.float32)).repeat(len(weights), 1)
    for_states, likelihoods, narrow = [], [], weights.to(dtype)
    of_shares = dtype if scale == 1 else torch.float32  # bf16 has the range of float32
    rows = _rows_at_once(weights)
    for real, truth in zip(states.split(rows), targets.split(rows), strict=True):
        chunk = with_round_rows(real, dtype)  # a state of zeros adds nothing to the gradient
        shares = torch.softmax(product(chunk, narrow), dim=1, dtype=of_shares)
        labels = torch.arange(len(truth), device=truth.device), truth
        likelihoods.append(shares[labels].float())
        shares[labels] = (likelihoods[-1] - on_label).to(of_shares)
        if scale != 1:
            shares, chunk = shares.mul_(scale).to(dtype), chunk / scale
        for_weights.add_(weights_gradient(shares, chunk))
        for_states.append(product(shares, narrow.T)[: len(real)])
    for_all_states = torch.cat(for_states).float().div_(scale).sub_(others * weights.sum(dim=0))
    return -torch.cat(likelihoods).clamp_min(_TINY).log().sum(), for_all_states, for_weights


class Criterion:
    """That loss and the recipe's loss terms, summed over tokens."""

    def __init__(self, family: type[FairseqFamily], training: Training, dtype: torch.dtype) -> None:
        self._family, self._training, self.dtype = family, training, dtype

    def add_gradients(self, model: Any, batches: list[Json], scale: float = 1) -> torch.Tensor:
        """Returns the negative log-likelihood, which leaves the terms and the smoothing out."""
        device = next(model.parameters()).device
        padded = np.concatenate([batch["target"].numpy().ravel() for batch in batches])
        targets = torch.from_numpy(padded[padded != PAD]).to(device, non_blocking=True)
        with computing_in(self.dtype, next(model.parameters())):
            states = self._family.target_states(model, batches, device)
        weights, smoothing = self._family.output_weights(model), self._training.label_smoothing
        if weights is not None:
            nll, *gradients = smoothed_gradients(states, weights, targets, smoothing, self.dtype)
            for_states, for_weights = gradients
            loss = (states * for_states).sum()  # not the loss, but with the same gradient
            _add_to_gradient(weights, for_weights if scale == 1 else for_weights * scale)
        else:
            nll, loss = _of_logits(model.output_layer(states.float()), targets, smoothing)
        if self._training.loss_terms:
            loss = loss + self._penalty(states, [batch["ntokens"] for batch in batches])
        (loss * scale).backward()
        return nll

    def _penalty(self, states: torch.Tensor, tokens: list[int]) -> torch.Tensor:
        """Of each batch alone, however many share a pass."""
        penalties = [
            term.weight * len(sentence) * LOSS_TERMS[term.name].penalty(sentence)
            for term in self._training.loss_terms
            for sentence in states.float().split(tokens)
        ]
        return torch.stack(penalties).sum()


def _add_to_gradient(weights: torch.Tensor, gradient: torch.Tensor) -> None:
    if weights.requires_grad:
        weights.grad = gradient if weights.grad is None else weights.grad.add_(gradient)


def _of_logits(
    logits: torch.Tensor, targets: torch.Tensor, smoothing: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """For an output layer of the user's own."""
    loss, nll = label_smoothed_nll_loss(logits.log_softmax(dim=1), targets, smoothing)
    return nll.detach(), loss
