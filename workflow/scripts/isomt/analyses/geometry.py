"""A model's sentence means, through every metric that reads them."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from isomt.analyses import Output, Place, analysis, score_table
from isomt.analyses.score_tables import Identity
from isomt.geometry import projection as plane
from isomt.geometry.clouds import SentenceMeans, language_labels
from isomt.geometry.curves import curves_of
from isomt.geometry.documents import Documents, UnitFiles
from isomt.geometry.doubts import Doubts
from isomt.geometry.far_rows import scores_without
from isomt.geometry.layers import Layer
from isomt.geometry.metrics import metrics_of, scores_around_the_norm
from isomt.specs import Metric
from isomt.storage.columns import CURVE_COLUMNS, POOLED, SYSTEM_COLUMNS
from isomt.storage.features import Features
from isomt.storage.files import read_json, write_tsv


def _with_pooled(clouds: dict[str, SentenceMeans], side: str) -> dict[str, SentenceMeans]:
    if len(clouds) == 1:
        return clouds
    sizes = [len(cloud.points) for cloud in clouds.values()]
    languages = np.repeat(language_labels(list(clouds), side), sizes)
    return clouds | {POOLED: SentenceMeans.joined(list(clouds.values()), languages)}


def _clouds(
    files: dict[str, Features],
    second_tag: Features | None,
    documents: Documents,
    matched_size: int,
    side: str,
) -> Iterator[tuple[Layer, SentenceMeans]]:
    by_pair = [SentenceMeans.by_layer(file, side, documents) for file in files.values()]
    under_second_tag = SentenceMeans.by_layer(second_tag, side, documents) if second_tag else None
    for layer, clouds in enumerate(zip(*by_pair, strict=True)):
        is_final = layer == len(by_pair[0]) - 1
        for pair, cloud in _with_pooled(dict(zip(files, clouds, strict=True)), side).items():
            cloud = replace(
                cloud,
                second_tag=under_second_tag[layer] if under_second_tag else None,
                matched_size=matched_size if is_final else None,
            )
            yield Layer(pair, side, layer, is_final, *cloud.points.shape), cloud


@analysis(
    Place.CPU,
    writes={
        "geometry": score_table("geometry"),
        "curves": Output("scores/{evaluation}/curves.tsv", "curves"),
        "units": Output("features/{evaluation}/units.npz"),
        "projection": Output("scores/{evaluation}/projection.tsv"),
    },
    memory_gb=(2, 5),
    minutes=(10, 60),
    metrics=lambda: [*metrics_of(SentenceMeans), Metric(name="documents", format=".0f")],
    priority=3,
)
def measure_geometry(
    identity: Identity,
    pairs: list[str],
    features: list[Path],
    matched_sets: list[Path],
    evaluation_sets: list[Path],
    unit_files: UnitFiles,
    geometry: Path,
    curves: Path,
    units: Path,
    projection: Path,
    features_of_second_tag: Path | None = None,
) -> None:
    warnings.simplefilter("ignore", UserWarning)  # small samples are drawn on purpose
    files = dict(zip(pairs, map(Features, features), strict=True))
    second_tag = Features(features_of_second_tag) if features_of_second_tag else None
    matched_size = min(read_json(record)["pairs"] for record in matched_sets)
    documents, table = unit_files.read(), identity.new_table()
    counts = {pair: documents.count(file.sentences) for pair, file in files.items()}
    doubts = Doubts(identity.labels, dict(zip(pairs, evaluation_sets, strict=True)))
    for pair, count in counts.items():
        table.add(pair, "documents", count)
    sides, curve_points, projected_points = files[pairs[0]].sides, [], []
    for side in sides:
        of_pairs, last_layers, labels = [], {}, {**identity.labels, "side": side}
        for layer, cloud in _clouds(files, second_tag, documents, matched_size, side):
            scores = scores_around_the_norm(cloud) | scores_without(cloud)
            table.add_layer(layer, scores)
            if layer.is_final_layer:
                curve_points += [
                    labels | {"pair": layer.pair} | point for point in curves_of(cloud)
                ]
            if layer.pair == POOLED:
                continue
            of_pairs.append((layer, scores))
            last_layers[layer.pair] = cloud.content
            doubts.about_the_scores(layer, cloud, scores)
            if layer.is_final_layer and side == sides[-1]:
                doubts.about_the_set(layer, cloud, files[layer.pair].sentences, counts[layer.pair])
        doubts.about_a_side(of_pairs)
        projected_points += [labels | point for point in plane.projected(last_layers)]
    documents.save(units)
    write_tsv(curves, CURVE_COLUMNS, curve_points)
    write_tsv(projection, (*SYSTEM_COLUMNS, *plane.COLUMNS), projected_points)
    table.save(geometry)
