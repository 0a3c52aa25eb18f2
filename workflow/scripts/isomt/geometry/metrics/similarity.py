"""How alike two models lay out the same sentences."""

import numpy as np

from isomt.geometry.clouds import TwoModels
from isomt.geometry.metrics import metric


def _dependence(first: np.ndarray, second: np.ndarray) -> float:
    """The unbiased linear HSIC of Song et al. (2012) for centred rows, times n (n - 3)."""
    n = len(first)
    first_norms, second_norms = np.square(first).sum(axis=1), np.square(second).sum(axis=1)
    return float(
        np.square(first.T @ second).sum()
        - first_norms @ second_norms * n / (n - 2)
        + first_norms.sum() * second_norms.sum() / ((n - 1) * (n - 2))
    )


@metric("cka", reads=TwoModels)
def cka(models: TwoModels) -> float:
    """Debiased linear centred kernel alignment (Kornblith et al., 2019)."""
    own, other = (
        cloud.points - cloud.points.mean(axis=0, dtype=np.float64)
        for cloud in (models.own, models.other)
    )
    return float(
        _dependence(own, other) / np.sqrt(_dependence(own, own) * _dependence(other, other))
    )
