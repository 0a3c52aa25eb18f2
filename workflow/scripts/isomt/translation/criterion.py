"""fairseq's label-smoothed loss and its gradient, in fewer passes over the vocabulary."""

from typing import Any

import torch
from fairseq.criterions.label_smoothed_cross_entropy import LabelSmoothedCrossEntropyCriterion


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
    def forward(self, model: Any, sample: dict[str, Any], reduce: bool = True) -> Any:
        states, _ = model(**sample["net_input"], features_only=True)
        real = sample["real_positions"]  # padding is never projected onto the vocabulary
        logits = model.output_layer(states.flatten(0, 1).index_select(0, real))
        loss, nll = SmoothedLoss.apply(logits, sample["target"].flatten()[real], self.eps)
        sizes = {key: sample[key] for key in ("ntokens", "nsentences")}
        log = {"loss": loss.data, "nll_loss": nll, "sample_size": sample["ntokens"], **sizes}
        return loss, sample["ntokens"], log
