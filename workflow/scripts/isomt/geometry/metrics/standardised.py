"""IsoScore with each dimension at variance 1, which no gain or outlier dimension can move."""

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.intervals import Score, debiased_isoscore
from isomt.geometry.metrics import metric

_ROUNDING = 1e-6  # of float32


def _standardised(points: np.ndarray) -> np.ndarray:
    """A dimension that varies by rounding alone is left flat."""
    mean, deviation = points.mean(axis=0, dtype=np.float64), points.std(axis=0, dtype=np.float64)
    return np.asarray(
        (points - mean) / np.where(deviation > _ROUNDING * abs(mean), deviation, np.inf)
    )


@metric("isoscore_standardised", reads=SentenceMeans)
def isoscore_standardised(cloud: SentenceMeans) -> Score:
    return debiased_isoscore(_standardised(cloud.points), cloud.sentences)


@metric("isoscore_content_standardised", reads=SentenceMeans)
def isoscore_content_standardised(cloud: SentenceMeans) -> Score:
    return debiased_isoscore(_standardised(cloud.content), cloud.sentences)
