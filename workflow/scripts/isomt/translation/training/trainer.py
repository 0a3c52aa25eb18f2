"""fairseq's Trainer, less the Python that it repeats on every update. No number changes."""

import math
from contextlib import nullcontext
from typing import Any

import fairseq.trainer
import torch
from fairseq.optim.adam import Adam
from fairseq.trainer import Trainer
from omegaconf import DictConfig


class _RememberedConfig:
    """OmegaConf resolves a setting afresh each time, and an update reads some forty."""

    def __init__(self, config: DictConfig) -> None:
        self._config = config

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._config, name)
        value = _RememberedConfig(value) if isinstance(value, DictConfig) else value
        setattr(self, name, value)
        return value


def _switch_mode_only_on_change(model: Any) -> None:
    """Each update calls `train()` twice, which visits every module."""
    switch = model.train
    model.train = lambda mode=True: model if model.training == mode else switch(mode)


class _AdamAtOnce(Adam):
    """The same arithmetic and state, with one call a step for all tensors and not for each."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        (group,) = self.param_groups
        weights = [tensor for tensor in group["params"] if tensor.grad is not None]
        states = [self.state[tensor] for tensor in weights]
        if not all(states):  # fairseq's own step sets a tensor's state up
            super().step()
            return
        (first, second), rate = group["betas"], group["lr"]
        gradients = [tensor.grad for tensor in weights]
        means = [state["exp_avg"] for state in states]
        squares = [state["exp_avg_sq"] for state in states]
        sizes = []
        for state in states:
            step = state["step"] = state["step"] + 1
            sizes.append(-rate * math.sqrt(1 - second**step) / (1 - first**step))
        torch._foreach_mul_(means, first)
        torch._foreach_add_(means, gradients, alpha=1 - first)
        torch._foreach_mul_(squares, second)
        torch._foreach_addcmul_(squares, gradients, gradients, 1 - second)
        roots = torch._foreach_sqrt(squares)
        torch._foreach_add_(roots, group["eps"])
        if group["weight_decay"]:
            torch._foreach_add_(weights, weights, alpha=-group["weight_decay"] * rate)
        torch._foreach_addcdiv_(weights, means, roots, sizes)


def _skip_post_mortem(trainer: Any) -> None:
    """After an error, fairseq dumps the model and hunts for NaNs, which crashes and hides it."""
    trainer.save_checkpoint = lambda *_: None
    fairseq.trainer.NanDetector = lambda _: nullcontext()


def build_trainer(config: DictConfig, task: Any, model: Any, criterion: Any) -> Any:
    trainer = Trainer(config, task, model, criterion)
    # These are built on first use, and need the real config.
    optimizer, *_ = trainer.optimizer, trainer.lr_scheduler, trainer.model, trainer.criterion
    trainer.cfg = _RememberedConfig(config)
    _switch_mode_only_on_change(model)
    _skip_post_mortem(trainer)
    # In fp16, fairseq has joined all weights into one tensor already.
    if not config.common.fp16 and type(optimizer.optimizer) is Adam:
        optimizer.optimizer.__class__ = _AdamAtOnce
    return trainer
