"""One update, with fairseq's optimiser and schedule: the arithmetic of its Trainer, without waits.

All weights are views of one tensor, so that summing over processes, clipping and the optimiser's
step are a few large operations.
"""

import math
from typing import Any

import torch
from boltons.iterutils import chunked
from fairseq.optim import build_optimizer
from fairseq.optim.adam import Adam
from fairseq.optim.dynamic_loss_scaler import DynamicLossScaler
from fairseq.optim.lr_scheduler import build_lr_scheduler
from omegaconf import DictConfig
from torch.optim.adamw import adamw

from isomt.specs import Json
from isomt.translation.fairseq_models.training.criterion import Criterion
from isomt.translation.training.settings import Training
from isomt.translation.training.team import Team
from isomt.version_1.optimizer_state import as_one_tensor


def _as_one(weights: list[torch.nn.Parameter]) -> torch.nn.Parameter:
    joined = torch.cat([weight.detach().flatten() for weight in weights])
    for weight, piece in zip(
        weights, joined.split([weight.numel() for weight in weights]), strict=True
    ):
        weight.data = piece.view_as(weight)
    return torch.nn.Parameter(joined)


class _FusedAdam(Adam):
    """The same arithmetic and state, in one pass over the weights and not seven."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        (group,) = self.param_groups
        (weights,), (first, second) = group["params"], group["betas"]
        if not (state := self.state[weights]):  # fairseq's own step sets it up
            super().step()
            return
        done = weights.new_full((), state["step"])
        state["step"] += 1
        adamw(
            *(
                [tensor]
                for tensor in (weights, weights.grad, state["exp_avg"], state["exp_avg_sq"])
            ),
            max_exp_avg_sqs=[],
            state_steps=[done],
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=first,
            beta2=second,
            lr=group["lr"],
            weight_decay=group["weight_decay"],
            # fairseq adds it before the correction for bias, and PyTorch after.
            eps=group["eps"] / math.sqrt(1 - second ** state["step"]),
        )


class Updater:
    def __init__(
        self, model: Any, criterion: Criterion, config: DictConfig, training: Training, team: Team
    ) -> None:
        self._model, self._criterion, self._training, self._team = model, criterion, training, team
        self._weights = [weight for weight in model.parameters() if weight.requires_grad]
        self._joined = _as_one(self._weights)
        self._joined.grad = torch.zeros_like(self._joined)
        self._optimizer = build_optimizer(config.optimizer, [self._joined])
        if type(self._optimizer.optimizer) is Adam:
            self._optimizer.optimizer.__class__ = _FusedAdam
        self.scheduler = build_lr_scheduler(config.lr_scheduler, self._optimizer)
        # With the settings of `fairseq-train --fp16`.
        window = 2**14 // training.batches_an_update
        is_fp16 = criterion.dtype == torch.float16
        self._scaler = DynamicLossScaler(128, scale_window=window) if is_fp16 else None
        self.batches_a_pass = 1
        # cuDNN's attention plans anew for each shape, and few batches have the same one.
        torch.backends.cuda.enable_cudnn_sdp(False)

    def state(self) -> Json:
        return {
            "optimizer": self._optimizer.state_dict(),
            "scheduler": self.scheduler.state_dict(),
            "scaler": vars(self._scaler) if self._scaler else {},
        }

    def restore(self, saved: Json) -> None:
        shapes = [weight.shape for weight in self._weights]
        self._optimizer.load_state_dict(as_one_tensor(saved["optimizer"], shapes))
        self.scheduler.load_state_dict(saved["scheduler"])
        if self._scaler:
            vars(self._scaler).update(saved.get("scaler", {}))

    def _add_gradients(self, batches: list[Json], updates: int, scale: float) -> torch.Tensor:
        for weight in self._weights:
            weight.grad = None
        self._team.seed_dropout(self._training.seed, updates)
        nll = self._joined.new_zeros(())
        for together in chunked(batches, self.batches_a_pass):
            nll += self._criterion.add_gradients(self._model, together, scale)
        return nll

    def _add_gradients_within_memory(self, batches: list[Json], *settings: Any) -> torch.Tensor:
        while True:
            try:
                return self._add_gradients(batches, *settings)
            except torch.cuda.OutOfMemoryError:
                if self.batches_a_pass == 1:
                    raise
                self.batches_a_pass //= 2

    def update(self, batches: list[Json], tokens: int, updates: int) -> torch.Tensor | None:
        """From this process's batches, and all processes' tokens.

        Returns their negative log-likelihood and the gradient's norm, still on the device; or None
        where fp16 overflowed, and the update was skipped to lower the scale.
        """
        if not self._model.training:
            self._model.train()
        if type(self._model).__module__.split(".")[0] != "fairseq":  # a user's model may ask
            self._model.set_num_updates(updates)
        scale = self._scaler.loss_scale if self._scaler else 1
        nll = self._team.add_up(self._add_gradients_within_memory(batches, updates, scale))
        pieces = (
            torch.zeros_like(weight) if weight.grad is None else weight.grad
            for weight in self._weights
        )
        gradient = torch.cat([piece.view(-1) for piece in pieces], out=self._joined.grad)
        norm = torch.linalg.vector_norm(self._team.add_up(gradient)) / (tokens * scale)
        if self._scaler:
            try:
                self._scaler.check_overflow(float(norm))
            except OverflowError:
                return None
            self._scaler.update()
        limit = self._training.clip_norm
        clipping = (limit / (norm + 1e-6)).clamp(max=1) if limit else 1
        gradient.mul_(clipping / (tokens * scale))
        self.scheduler.step_update(updates)
        self._optimizer.step()
        return torch.stack([nll, norm])
