"""The few rows that lie far from all the rest, and the scores without them."""

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.metrics import Measured, scores_of, suffixed
from isomt.storage.columns import BEFORE_NORM, WITHOUT_FAR

_FAR = 10  # times the median row's squared distance from the mean
_FEW = 0.05  # of the rows. More would be a part of the text, and no oddity
_OF_CLAIMS = ("isoscore", "isoscore_debiased", "id", "mean_singular_value", "isoscore_centred")


def far_rows(points: np.ndarray) -> np.ndarray:
    """The farthest first."""
    distances = np.square(points - points.mean(axis=0, dtype=np.float64)).sum(axis=1)
    far = np.flatnonzero(distances > _FAR * np.median(distances))
    is_few = len(far) <= max(1, _FEW * len(points))
    return far[np.argsort(-distances[far])] if is_few else far[:0]


def scores_without(cloud: SentenceMeans, suffix: str = "") -> dict[str, Measured]:
    """Those that a claim may rest on, without the far rows. There are none where no row is far."""
    rows = far_rows(cloud.points)
    rest = cloud.rows(np.delete(np.arange(len(cloud.points)), rows))
    before = scores_without(cloud.before_norm, BEFORE_NORM) if cloud.before_norm else {}
    if not len(rows) or (rest.points == rest.points[0]).all():
        return before
    return suffixed(scores_of(rest, _OF_CLAIMS), suffix + WITHOUT_FAR) | before
