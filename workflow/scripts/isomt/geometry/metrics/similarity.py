"""How alike two models lay out the same sentences."""

import numpy as np

from isomt.geometry.clouds import TwoModels
from isomt.geometry.metrics import metric
from isomt.geometry.points import narrowed


def _dependence(first: np.ndarray, second: np.ndarray) -> float:
    """The unbiased linear HSIC of Song et al. (2012) for centred rows, times n (n - 3)."""
    n = len(first)
    first_norms, second_norms = np.square(first).sum(axis=1), np.square(second).sum(axis=1)
    return float(
        np.square(first.T @ second).sum()
        - first_norms @ second_norms * n / (n - 2)
        + first_norms.sum() * second_norms.sum() / ((n - 1) * (n - 2))
    )


def debiased_cka(first: np.ndarray, second: np.ndarray) -> float:
    """Linear centred kernel alignment (Kornblith et al., 2019)."""
    own, other = narrowed(first), narrowed(second)
    return float(
        _dependence(own, other) / np.sqrt([_dependence(own, own), _dependence(other, other)]).prod()
    )


@metric("cka", reads=TwoModels)
def cka(models: TwoModels) -> float:
    return debiased_cka(models.own.points, models.other.points)
