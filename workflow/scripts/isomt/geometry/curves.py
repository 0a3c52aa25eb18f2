"""The last layer's scores against rank, threshold, number of sentences and updates."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.documents import Documents
from isomt.specs import Json
from isomt.storage.columns import CURVE_COLUMNS, POOLED, SystemLabels
from isomt.storage.features import Features
from isomt.storage.files import write_tsv

_SAMPLE_SIZES = 7
_THRESHOLDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def _point(curve: str, x: float, metric: str, value: float) -> Json:
    return {"curve": curve, "x": x, "metric": metric, "value": value}


def curves_of(cloud: SentenceMeans) -> Iterator[Json]:
    for rank, value in enumerate(np.sqrt(cloud.spread.eigenvalues), 1):
        yield _point("spectrum", rank, "singular_value", float(value))
    for threshold in _THRESHOLDS:
        yield _point("threshold", threshold, "id", cloud.spread.intrinsic_dimension(threshold))
    n = len(cloud.points)
    sizes = np.geomspace(min(n, max(16, n // 32)), n, _SAMPLE_SIZES)
    for size in np.unique(sizes.round().astype(int)):
        for metric, value in cloud.at_size(size).items():
            yield _point("sentences", int(size), metric, value)


def _snapshot_points(folder: Path, pairs: list[str], documents: Documents) -> Iterator[Json]:
    files = {pair: Features(folder / f"{pair}.npz") for pair in pairs}
    for side in files[pairs[0]].sides:
        clouds = {
            pair: SentenceMeans.by_layer(file, side, documents)[-1] for pair, file in files.items()
        }
        if len(pairs) > 1:
            clouds[POOLED] = SentenceMeans.joined(list(clouds.values()))
        for pair, cloud in clouds.items():
            for metric, value in cloud.at_size(len(cloud.points)).items():
                point = _point("updates", int(folder.name), metric, value)
                yield {"pair": pair, "side": side, **point}


def measure_trajectory(
    snapshots: Path,
    documents: list[Path],
    parts: list[Path],
    pairs: list[str],
    labels: SystemLabels,
    output: Path,
) -> None:
    warnings.simplefilter("ignore", UserWarning)  # `measure_geometry` says if the set is too small
    folders = sorted(snapshots.glob("[0-9]*"), key=lambda folder: int(folder.name))
    known = Documents.read(documents, parts)
    rows = (
        labels | point for folder in folders for point in _snapshot_points(folder, pairs, known)
    )
    write_tsv(output, CURVE_COLUMNS, rows)
