"""How evenly a cloud uses its dimensions: the paper's scores, and their debiased forms."""

import numpy as np

from isomt.geometry import scores
from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.halves import with_noise_of_halves
from isomt.geometry.intervals import Estimate
from isomt.geometry.metrics import metric


@metric("isoscore", reads=SentenceMeans)
def isoscore(cloud: SentenceMeans) -> float:
    return cloud.spread.isoscore()


@metric("id", reads=SentenceMeans)
def intrinsic_dimension(cloud: SentenceMeans) -> float | Estimate:
    value = cloud.spread.intrinsic_dimension()
    if cloud.matched_size is None:  # its noise takes forty more scores, so only the last layer's
        return value
    return with_noise_of_halves(
        value, scores.intrinsic_dimension, cloud.points, cloud.sentences, 1 / cloud.spread.dim
    )


@metric("isoscore_debiased", reads=SentenceMeans)
def isoscore_debiased(cloud: SentenceMeans) -> Estimate:
    return cloud.debiased


@metric("participation_ratio_debiased", reads=SentenceMeans)
def participation_ratio_debiased(cloud: SentenceMeans) -> float:
    return 1 + cloud.debiased.value * (cloud.spread.dim - 1)


@metric("mean_singular_value", reads=SentenceMeans)
def mean_singular_value(cloud: SentenceMeans) -> float:
    return float(np.sqrt(cloud.spread.eigenvalues).mean())
