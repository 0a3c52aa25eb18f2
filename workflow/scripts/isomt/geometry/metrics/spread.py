"""How evenly a cloud uses its dimensions: the paper's scores, and their debiased forms."""

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.intervals import Estimate
from isomt.geometry.metrics import metric


@metric("isoscore", reads=SentenceMeans)
def isoscore(cloud: SentenceMeans) -> float:
    return cloud.spread.isoscore()


@metric("id", reads=SentenceMeans)
def intrinsic_dimension(cloud: SentenceMeans) -> float:
    return cloud.spread.intrinsic_dimension()


@metric("isoscore_debiased", reads=SentenceMeans)
def isoscore_debiased(cloud: SentenceMeans) -> Estimate:
    return cloud.debiased


@metric("participation_ratio_debiased", reads=SentenceMeans)
def participation_ratio_debiased(cloud: SentenceMeans) -> float:
    return 1 + cloud.debiased.value * (cloud.spread.dim - 1)


@metric("mean_singular_value", reads=SentenceMeans)
def mean_singular_value(cloud: SentenceMeans) -> float:
    return float(np.sqrt(cloud.spread.eigenvalues).mean())
