"""Weighted additions to the training loss. A term named NAME gives recipes the key NAME_weight.

The planner reads this file too, so it uses a tensor's methods and does not import PyTorch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class LossTerm:
    penalty: Callable[["Tensor"], "Tensor"]  # of a batch's last decoder states, [token, dimension]
    description: str
    version: int = 1  # part of the store's key: raise it when the arithmetic changes


def _anisotropy(states: "Tensor") -> "Tensor":
    """From traces alone, whose gradient is stable where that of the eigenvalues is not."""
    centred = states - states.mean(dim=0)
    covariance = centred.T @ centred / len(states)
    participation_ratio = covariance.trace().square() / covariance.square().sum().clamp_min(1e-20)
    return 1 - (participation_ratio - 1) / (states.size(1) - 1)


LOSS_TERMS = {
    "isotropy": LossTerm(
        _anisotropy,
        "The weight of a further term in the training loss, which is 1 minus the "
        "[IsoScore](glossary.md#isoscore) of each batch's states in the last decoder layer. A "
        "positive weight spreads those states over more directions, and a negative one squeezes "
        "them into fewer.",
    ),
}
