"""The last layer's scores against rank, threshold and number of sentences."""

from collections.abc import Iterator

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.specs import Json

_SAMPLE_SIZES = 7
_THRESHOLDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def point_of(curve: str, x: float, metric: str, value: float) -> Json:
    return {"curve": curve, "x": x, "metric": metric, "value": value}


def curves_of(cloud: SentenceMeans) -> Iterator[Json]:
    for rank, value in enumerate(np.sqrt(cloud.spread.eigenvalues), 1):
        yield point_of("spectrum", rank, "singular_value", float(value))
    for threshold in _THRESHOLDS:
        yield point_of("threshold", threshold, "id", cloud.spread.intrinsic_dimension(threshold))
    n = len(cloud.points)
    sizes = np.geomspace(min(n, max(16, n // 32)), n, _SAMPLE_SIZES)
    for size in np.unique(sizes.round().astype(int)):
        for metric, value in cloud.at_size(size).items():
            yield point_of("sentences", int(size), metric, value)
