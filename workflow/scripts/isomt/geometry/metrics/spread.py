"""How evenly a cloud uses its dimensions: the paper's scores, and their debiased forms."""

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.halves import with_noise_of_halves
from isomt.geometry.intervals import Score
from isomt.geometry.metrics import metric
from isomt.geometry.scores import Spread


# It moves less with its sentences than the debiased one, so that noise is on the safe side.
@metric(
    "isoscore",
    reads=SentenceMeans,
    header="iso",
    words="plain IsoScore",
    is_compared=True,
    noise_of="isoscore_debiased",
)
def isoscore(cloud: SentenceMeans) -> float:
    return cloud.spread.isoscore()


def _dimension_of(points: np.ndarray) -> float:
    return Spread.of(points).intrinsic_dimension()


@metric("id", reads=SentenceMeans, header="ID", words="intrinsic dimension", is_compared=True)
def intrinsic_dimension(cloud: SentenceMeans) -> float | Score:
    value = cloud.spread.intrinsic_dimension()
    if cloud.matched_size is None:  # its noise takes forty more scores, so only the last layer's
        return value
    return with_noise_of_halves(
        value, _dimension_of, cloud.points, cloud.sentences, 1 / cloud.spread.dim
    )


@metric(
    "isoscore_debiased",
    reads=SentenceMeans,
    header="deb",
    words="debiased IsoScore",
    is_compared=True,
)
def isoscore_debiased(cloud: SentenceMeans) -> Score:
    return cloud.debiased


@metric(
    "participation_ratio_debiased",
    reads=SentenceMeans,
    header="PR",
    words="debiased participation ratio",
    format=".1f",
)
def participation_ratio_debiased(cloud: SentenceMeans) -> float:
    return 1 + cloud.debiased.value * (cloud.spread.dim - 1)


@metric("mean_singular_value", reads=SentenceMeans)
def mean_singular_value(cloud: SentenceMeans) -> float:
    return float(np.sqrt(cloud.spread.eigenvalues).mean())
