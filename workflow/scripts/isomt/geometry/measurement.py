"""The jobs that put one model's states on one evaluation set through the metrics."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np

from isomt.geometry.clouds import SentenceMeans, language_labels
from isomt.geometry.curves import curves_of
from isomt.geometry.documents import Documents
from isomt.geometry.doubts import Doubts
from isomt.geometry.far_rows import far_rows, scores_without
from isomt.geometry.intervals import Estimate
from isomt.geometry.metrics import scores_of
from isomt.geometry.places import Place
from isomt.specs import Json
from isomt.storage.arrays import save_arrays
from isomt.storage.columns import CURVE_COLUMNS, METRIC_COLUMNS, POOLED, SystemLabels
from isomt.storage.features import SIDES, Features
from isomt.storage.files import read_json, write_tsv
from isomt.storage.token_moments import load_moments


def _with_pooled(clouds: dict[str, SentenceMeans], side: str) -> dict[str, SentenceMeans]:
    if len(clouds) == 1:
        return clouds
    sizes = [len(cloud.points) for cloud in clouds.values()]
    languages = np.repeat(language_labels(list(clouds), side), sizes)
    pooled = replace(SentenceMeans.joined(list(clouds.values())), languages=languages)
    return clouds | {POOLED: pooled}


def _clouds(
    files: dict[str, Features],
    second_tag: Features | None,
    documents: Documents,
    matched_size: int,
    side: str,
) -> Iterator[tuple[Place, SentenceMeans]]:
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
            yield Place(pair, side, layer, is_final, *cloud.points.shape), cloud


def measure_geometry(
    pairs: list[str],
    features: list[Path],
    matched_sets: list[Path],
    evaluation_sets: list[Path],
    documents: list[Path],
    parts: list[Path],
    labels: SystemLabels,
    output: Path,
    curves: Path,
    influence: Path,
    units: Path,
    second_tag: Path | None = None,
) -> None:
    """The metrics of sentence means, and what the report needs for their intervals."""
    warnings.simplefilter("ignore", UserWarning)  # small samples are drawn on purpose
    files = dict(zip(pairs, map(Features, features), strict=True))
    second = Features(second_tag) if second_tag else None
    matched_size = min(read_json(record)["pairs"] for record in matched_sets)
    known = Documents.read(documents, parts)
    counts = {pair: known.count(file.sentences) for pair, file in files.items()}
    doubts = Doubts(labels, dict(zip(pairs, evaluation_sets, strict=True)))
    rows: list[Json] = [
        {**labels, "pair": pair, "metric": "documents", "value": count}
        for pair, count in counts.items()
    ]
    points: list[Json] = []
    influences: dict[str, np.ndarray] = {}
    for side in files[pairs[0]].sides:
        for place, cloud in _clouds(files, second, known, matched_size, side):
            scores = scores_of(cloud) | scores_without(cloud, far_rows(cloud.points))
            rows += place.rows(labels, scores)
            influences[f"sentences|{place.pair}"] = cloud.sentences
            for name, score in scores.items():
                if isinstance(score, Estimate) and len(score.influence):
                    key = f"{place.pair}|{side}|{place.layer}|{name}"
                    influences[key] = score.influence.astype(np.float32)
                    if score.sentences is not cloud.sentences:
                        influences[f"sentences|{key}"] = score.sentences
            if place.is_final_layer:
                where = {**labels, "pair": place.pair, "side": side}
                points += [where | point for point in curves_of(cloud)]
            if place.pair != POOLED:
                doubts.about_the_scores(place, cloud, scores)
                if place.is_final_layer and side == "decoder":
                    doubts.about_the_set(
                        place, cloud, files[place.pair].sentences, counts[place.pair]
                    )
    known.save(units)
    save_arrays(influence, influences)
    write_tsv(curves, CURVE_COLUMNS, points)
    write_tsv(output, METRIC_COLUMNS, rows)


def measure_tokens(pairs: list[str], moments: Path, labels: SystemLabels, output: Path) -> None:
    """The metrics of token states. `n` counts tokens."""
    rows: list[Json] = []
    for side in (side for side in SIDES if (moments / side).exists()):
        by_pair = [load_moments(moments / side / f"{pair}.npz") for pair in pairs]
        for layer, of_pairs in enumerate(zip(*by_pair, strict=True)):
            pooled = {POOLED: reduce(add, of_pairs)} if len(pairs) > 1 else {}
            for pair, tokens in (dict(zip(pairs, of_pairs, strict=True)) | pooled).items():
                is_final = layer == len(by_pair[0]) - 1
                place = Place(pair, side, layer, is_final, tokens.count, len(tokens.mean))
                rows += place.rows(labels, scores_of(tokens))
    write_tsv(output, METRIC_COLUMNS, rows)
