"""The TwoNN dimension of Facco et al. (2017), which also sees a curved surface's."""

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.metrics import OfSample, metric
from isomt.geometry.neighbours import first_of_each, nearest, sample_of

_KEPT = 0.9  # the largest ratios are the least reliable
_FEWEST = 8


def _inputs(cloud: SentenceMeans) -> np.ndarray:
    """What tells two rows apart: their text, and in a pooled cloud their language."""
    if cloud.texts is None:
        return cloud.points
    labels = np.zeros(len(cloud.texts)) if cloud.languages is None else cloud.languages
    return np.c_[cloud.texts[:, 0], np.unique(labels, return_inverse=True)[1].astype(np.uint64)]


@metric("id_twonn", reads=SentenceMeans, header="TwoNN", format=".1f")
def id_twonn(cloud: SentenceMeans) -> OfSample | None:
    """From each point's distance to its second neighbour, over that to its first."""
    # A repeated sentence would be its own neighbour, at the distance of a rounding error.
    points = cloud.points[sample_of(first_of_each(_inputs(cloud)))].astype(np.float64)
    if len(points) < _FEWEST:
        return None
    first, second = (np.linalg.norm(points - points[rows], axis=1) for rows in nearest(points, 2).T)
    ratios = np.sort(second[first > 0] / first[first > 0])
    logs = np.log(ratios[: int(_KEPT * len(ratios))])
    if not logs.any():
        return None
    log_shares_above = np.log1p(-np.arange(1, len(logs) + 1) / len(ratios))
    return OfSample(float(-logs @ log_shares_above / (logs @ logs)), len(points))
