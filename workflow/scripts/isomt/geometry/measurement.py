"""The jobs that put one model's states on one evaluation set through the metrics."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np

from isomt.geometry.clouds import SentenceMeans, TwoModels, language_labels
from isomt.geometry.curves import curves_of
from isomt.geometry.intervals import Estimate
from isomt.geometry.metrics import OfSample, Score, scores_of
from isomt.messages import say
from isomt.specs import Json
from isomt.storage.columns import CURVE_COLUMNS, METRIC_COLUMNS, POOLED, SystemLabels
from isomt.storage.features import SIDES, Features
from isomt.storage.files import read_json, whole_file, write_tsv
from isomt.storage.token_moments import load_moments


@dataclass(frozen=True)
class _Place:
    """The columns of metrics.tsv that say which states a score is of."""

    pair: str
    side: str
    layer: int
    is_final_layer: bool
    n: int
    dim: int

    def rows(self, labels: SystemLabels, scores: dict[str, Score]) -> Iterator[Json]:
        row = {**labels, **vars(self)}
        for name, score in scores.items():
            if isinstance(score, Estimate):
                low, high = score.interval
                for suffix, value in (("", score.value), ("_low", low), ("_high", high)):
                    yield row | {"metric": name + suffix, "value": value}
            elif isinstance(score, OfSample):
                yield row | {"metric": name, "value": score.value, "n": score.n}
            elif score is not None:
                yield row | {"metric": name, "value": score}


def _with_pooled(clouds: dict[str, SentenceMeans], side: str) -> dict[str, SentenceMeans]:
    if len(clouds) == 1:
        return clouds
    sizes = [len(cloud.points) for cloud in clouds.values()]
    languages = np.repeat(language_labels(list(clouds), side), sizes)
    pooled = replace(SentenceMeans.joined(list(clouds.values())), languages=languages)
    return clouds | {POOLED: pooled}


def _clouds(
    files: dict[str, Features], second_tag: Features | None, matched_size: int, side: str
) -> Iterator[tuple[_Place, SentenceMeans]]:
    by_pair = [SentenceMeans.by_layer(file, side) for file in files.values()]
    under_second_tag = SentenceMeans.by_layer(second_tag, side) if second_tag else None
    for layer, clouds in enumerate(zip(*by_pair, strict=True)):
        is_final = layer == len(by_pair[0]) - 1
        for pair, cloud in _with_pooled(dict(zip(files, clouds, strict=True)), side).items():
            cloud = replace(
                cloud,
                second_tag=under_second_tag[layer] if under_second_tag else None,
                matched_size=matched_size if is_final else None,
            )
            yield _Place(pair, side, layer, is_final, *cloud.points.shape), cloud


def measure_geometry(
    pairs: list[str],
    features: list[Path],
    matched_sets: list[Path],
    labels: SystemLabels,
    output: Path,
    curves: Path,
    influence: Path,
    second_tag: Path | None = None,
) -> None:
    """The metrics of sentence means, and what the report needs for their intervals."""
    warnings.simplefilter("ignore", UserWarning)  # small samples are drawn on purpose
    files = dict(zip(pairs, map(Features, features), strict=True))
    second = Features(second_tag) if second_tag else None
    matched_size = min(read_json(record)["pairs"] for record in matched_sets)
    rows: list[Json] = []
    points: list[Json] = []
    influences: dict[str, np.ndarray] = {}
    for side in files[pairs[0]].sides:
        for place, cloud in _clouds(files, second, matched_size, side):
            scores = scores_of(cloud)
            rows += place.rows(labels, scores)
            influences[f"sentences|{place.pair}"] = cloud.sentences
            for name, score in scores.items():
                if isinstance(score, Estimate):
                    key = f"{place.pair}|{side}|{place.layer}|{name}"
                    influences[key] = score.influence.astype(np.float32)
            if place.is_final_layer:
                where = {**labels, "pair": place.pair, "side": side}
                points += [where | point for point in curves_of(cloud)]
            if place.is_final_layer and place.n <= place.dim:
                say(
                    f"Warning: {place.pair} has {place.n} sentences for {place.dim} dimensions; "
                    "the plain scores are strongly biased."
                )
    with whole_file(influence) as file:
        np.savez(file, **influences)  # type: ignore[arg-type]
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
                place = _Place(pair, side, layer, is_final, tokens.count, len(tokens.mean))
                rows += place.rows(labels, scores_of(tokens))
    write_tsv(output, METRIC_COLUMNS, rows)


def measure_similarity(
    pairs: list[str],
    features: list[Path],
    baselines: list[Path],
    labels: SystemLabels,
    output: Path,
) -> None:
    """The metrics of two models. Where their depths differ, only the last layers meet."""
    rows: list[Json] = []
    files = zip(pairs, map(Features, features), map(Features, baselines), strict=True)
    for pair, own, baseline in files:
        for side in (side for side in own.sides if side in baseline.sides):
            bi, multi = SentenceMeans.by_layer(own, side), SentenceMeans.by_layer(baseline, side)
            last = len(bi) - 1
            partners = dict(enumerate(multi)) if len(bi) == len(multi) else {last: multi[-1]}
            for layer, partner in partners.items():
                place = _Place(pair, side, layer, layer == last, *bi[layer].points.shape)
                rows += place.rows(labels, scores_of(TwoModels(bi[layer], partner)))
    write_tsv(output, METRIC_COLUMNS, rows)
