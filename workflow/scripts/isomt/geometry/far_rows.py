"""The few rows that lie far from all the rest, and the scores without them."""

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.metrics import Measured, scores_of, suffixed
from isomt.geometry.outliers import few_far_rows
from isomt.storage.columns import BEFORE_NORM, WITHOUT_FAR

_FEW = 0.05  # of the rows. More would be a part of the text, and no oddity
_OF_CLAIMS = ("isoscore", "isoscore_debiased", "id", "mean_singular_value", "isoscore_centred")


def far_rows(points: np.ndarray) -> np.ndarray:
    """The farthest first."""
    distances = np.square(points - points.mean(axis=0, dtype=np.float64)).sum(axis=1)
    return few_far_rows(distances, _FEW)


def scores_without(cloud: SentenceMeans, suffix: str = "") -> dict[str, Measured]:
    """Those that a claim may rest on, without the far rows. There are none where no row is far."""
    rows = far_rows(cloud.points)
    rest = cloud.rows(np.delete(np.arange(len(cloud.points)), rows))
    before = scores_without(cloud.before_norm, BEFORE_NORM) if cloud.before_norm else {}
    if not len(rows) or (rest.points == rest.points[0]).all():
        return before
    return suffixed(scores_of(rest, _OF_CLAIMS), suffix + WITHOUT_FAR) | before
