"""The sentences of one layer in two dimensions."""

from collections.abc import Iterator

import numpy as np

from isomt.geometry.scores import principal_directions
from isomt.specs import Json

COLUMNS = ("pair", "side", "row", "x", "y", "share")
_MOST_A_PAIR = 300


def projected(points_by_pair: dict[str, np.ndarray]) -> Iterator[Json]:
    """On the first two principal components of all, which hold this `share` of their variance."""
    pooled = np.concatenate(list(points_by_pair.values()))
    centre, plane = pooled.mean(axis=0, dtype=np.float64), principal_directions(pooled)[:, :2]
    share = (pooled @ plane).var(axis=0).sum() / pooled.var(axis=0, dtype=np.float64).sum()
    for pair, points in points_by_pair.items():
        rows = np.linspace(0, len(points) - 1, min(len(points), _MOST_A_PAIR)).round().astype(int)
        for row, (x, y) in zip(
            rows.tolist(), ((points[rows] - centre) @ plane).tolist(), strict=True
        ):
            yield {"pair": pair, "row": row, "x": x, "y": y, "share": float(share)}
