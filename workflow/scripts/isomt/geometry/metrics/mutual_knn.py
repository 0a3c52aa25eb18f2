"""The mutual k-nearest neighbours of Huh et al. (2024)."""

import numpy as np

from isomt.geometry.clouds import TwoModels
from isomt.geometry.metrics import OfSample, metric
from isomt.geometry.neighbours import directions_of, nearest, sample_of

NEIGHBOURS = 10


@metric("mutual_knn", reads=TwoModels, header="mutual kNN")
def mutual_knn(models: TwoModels) -> OfSample | None:
    """The share of a sentence's neighbours, by cosine, that it has in both models."""
    rows = sample_of(np.arange(len(models.first.points)))
    if len(rows) <= 2 * NEIGHBOURS:  # then chance alone would share half
        return None
    first, second = (
        nearest(directions_of(cloud.points[rows]), NEIGHBOURS)
        for cloud in (models.first, models.second)
    )
    return OfSample(float((first[:, :, None] == second[:, None]).any(axis=2).mean()), len(rows))
