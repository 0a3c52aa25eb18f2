"""A training that 0.1 began has an optimiser's state for each tensor of weights."""

from typing import Any

import torch


def _joined(states: dict[int, Any], moment: str, shapes: list[torch.Size]) -> torch.Tensor:
    """A weight that has had no gradient has no state."""
    pieces = [
        states[index][moment].flatten() if index in states else torch.zeros(shape.numel())
        for index, shape in enumerate(shapes)
    ]
    return torch.cat(pieces)


def as_one_tensor(optimizer: dict[str, Any], shapes: list[torch.Size]) -> dict[str, Any]:
    (group,), states = optimizer["param_groups"], optimizer["state"]
    if len(group["params"]) == 1:
        return optimizer
    first = next(iter(states.values()))
    moments = [key for key, value in first.items() if torch.is_tensor(value) and value.dim()]
    joined = first | {moment: _joined(states, moment, shapes) for moment in moments}
    return {"state": {0: joined}, "param_groups": [group | {"params": [0]}]}
