"""fairseq's label-smoothed loss and its gradient, in fewer passes over the vocabulary."""

from typing import Any

import torch
from fairseq.criterions.label_smoothed_cross_entropy import LabelSmoothedCrossEntropyCriterion

from isomt.loss_terms import LOSS_TERMS
from isomt.specs import Training
from isomt.translation.fairseq_models import language_layers
from isomt.translation.fairseq_models.family import FairseqFamily


class SmoothedLoss(torch.autograd.Function):
    """Autograd would build three [token, vocabulary] gradients and add them; this builds none."""

    @staticmethod
    def forward(ctx: Any, logits: torch.Tensor, target: torch.Tensor, smoothing: float) -> Any:
        log_probabilities = torch.log_softmax(logits, dim=1, dtype=torch.float32)
        others = smoothing / (logits.size(1) - 1)
        ctx.weights, ctx.dtype = (1 - smoothing - others, others), logits.dtype
        ctx.save_for_backward(log_probabilities, target)
        nll = -log_probabilities.gather(1, target[:, None]).sum()
        ctx.mark_non_differentiable(nll)
        return ctx.weights[0] * nll - others * log_probabilities.sum(), nll

    @staticmethod
    def backward(ctx: Any, scale: torch.Tensor, _: Any) -> Any:
        log_probabilities, target = ctx.saved_tensors
        own, others = ctx.weights
        # Scaled while still in float32, as fp16 training needs.
        gradient = log_probabilities.exp_().sub_(others).mul_(scale)
        gradient.scatter_add_(1, target[:, None], (-own * scale).expand(len(target), 1))
        return gradient.to(ctx.dtype), None, None


class Criterion(LabelSmoothedCrossEntropyCriterion):
    """That loss and the recipe's loss terms. What it logs leaves the terms out."""

    def __init__(self, task: Any, family: type[FairseqFamily], training: Training) -> None:
        super().__init__(task, sentence_avg=False, label_smoothing=training.label_smoothing)
        self._family, self._terms = family, training.loss_terms

    def forward(self, model: Any, sample: dict[str, Any], reduce: bool = True) -> Any:
        real, tokens = sample["real_positions"], sample["ntokens"]
        language_layers.route(model, sample["languages"])
        # Padding is never projected onto the vocabulary.
        states = self._family.last_states(model, sample).flatten(0, 1).index_select(0, real)
        targets = sample["target"].flatten()[real]
        loss, nll = SmoothedLoss.apply(model.output_layer(states), targets, self.eps)
        sizes = {"sample_size": tokens, "ntokens": tokens, "nsentences": sample["nsentences"]}
        log = {"loss": loss.data, "nll_loss": nll, **sizes}
        for term in self._terms:  # the loss is a sum over tokens
            loss = loss + term.weight * tokens * LOSS_TERMS[term.name].penalty(states.float())
        return loss, tokens, log
