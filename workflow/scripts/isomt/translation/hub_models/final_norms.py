"""The last layer's states before the final norm, which transformers lists only after it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch


def layers_of(stack: torch.nn.Module) -> list[torch.nn.Module]:
    """Each family names them differently, but they are the stack's outermost list."""
    lists = (module for module in stack.modules() if isinstance(module, torch.nn.ModuleList))
    return list(next(lists))


@contextmanager
def last_layers_outputs(stacks: dict[str, torch.nn.Module]) -> Iterator[dict[str, torch.Tensor]]:
    """By side. The mapping is filled when the model runs."""
    outputs = {}

    def keep(side: str, _: Any, __: Any, output: Any) -> None:
        outputs[side] = output if isinstance(output, torch.Tensor) else output[0]

    with ExitStack() as hooks:
        for side, stack in stacks.items():
            # XLM has a list for each part of a layer, and so none to hook. It has no final norm.
            if sum(isinstance(child, torch.nn.ModuleList) for child in stack.children()) < 2:
                hooks.enter_context(layers_of(stack)[-1].register_forward_hook(partial(keep, side)))
        yield outputs


def before_final_norms(
    outputs: dict[str, torch.Tensor], states: dict[str, list[torch.Tensor]]
) -> dict[str, torch.Tensor]:
    """Only for the sides whose last listed states are not their last layer's output itself."""
    return {
        side: output
        for side, output in outputs.items()
        if output.shape == states[side][-1].shape and not torch.equal(output, states[side][-1])
    }
