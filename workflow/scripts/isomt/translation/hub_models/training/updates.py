"""One update of a hub model, with AdamW and the recipe's schedule."""

from typing import Any

import torch

from isomt.translation.fast_cpu import computing_in
from isomt.translation.hub_models.adapters import trained_weights
from isomt.translation.hub_models.family import HubFamily
from isomt.translation.training.loss_terms import LOSS_TERMS
from isomt.translation.training.settings import Training
from isomt.translation.training.team import Team
from isomt.translation.translator import UNSCORED, Example

BETAS = (0.9, 0.98)


def learning_rate(training: Training, updates: int) -> float:
    progress = (updates + 1) / training.warmup_updates
    is_fixed = training.options.get("lr_scheduler") == "fixed"
    return float(training.lr * min(progress, 1 if is_fixed else progress**-0.5))


class Updater:
    def __init__(self, family: HubFamily, training: Training, team: Team, dtype: torch.dtype):
        self._family, self._training, self._team, self._dtype = family, training, team, dtype
        self._weights = list(trained_weights(family.model).values())
        self.optimizer = torch.optim.AdamW(
            self._weights, betas=BETAS, weight_decay=training.weight_decay, fused=True
        )

    def _add_gradients(self, batch: list[Example], tokens: int) -> torch.Tensor:
        family, training, states = self._family, self._training, []
        labels = family.pad([example.labels for example in batch], UNSCORED)

        def only_scored(_: Any, inputs: tuple[torch.Tensor]) -> torch.Tensor:
            """Prompts and padding are spared the output layer."""
            states.append(inputs[0][labels != UNSCORED])
            return states[0][None]

        with (
            family.model.get_output_embeddings().register_forward_pre_hook(only_scored),
            computing_in(self._dtype, self._weights[0]),
        ):
            lprobs = family.run(batch).logits()[0].float().log_softmax(dim=1)
        nll = torch.nn.functional.nll_loss(lprobs, labels[labels != UNSCORED], reduction="sum")
        loss = nll
        if smoothing := training.label_smoothing:
            loss = (1 - smoothing) * nll - smoothing * lprobs.sum() / lprobs.size(1)
        for term in training.loss_terms:
            penalty = LOSS_TERMS[term.name].penalty(states[0].float())
            loss = loss + term.weight * len(lprobs) * penalty
        (loss / tokens).backward()
        return nll.detach()

    def update(self, batches: list[list[Example]], tokens: int, updates: int) -> torch.Tensor:
        """From this process's batches, and all processes' tokens. Returns as `Trainable.update`."""
        self._family.model.train()
        self._team.seed_dropout(self._training.seed, updates)
        nll = torch.zeros((), device=self._family.device)
        for batch in batches:
            nll += self._add_gradients(batch, tokens)
        for weight in self._weights:
            gradient = torch.zeros_like(weight) if weight.grad is None else weight.grad
            weight.grad = self._team.add_up(gradient)
        limit = self._training.clip_norm or torch.inf
        norm = torch.nn.utils.clip_grad_norm_(self._weights, limit)
        self.optimizer.param_groups[0]["lr"] = learning_rate(self._training, updates)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return torch.stack([self._team.add_up(nll), norm])
