"""Every geometric score of one model on one evaluation set: by pair and pooled, at each layer."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from isomt.features import Features
from isomt.files import atomic, read_json, write_tsv
from isomt.geometry import explanation
from isomt.geometry.intervals import Estimate, debiased_isoscore
from isomt.geometry.scores import Spread
from isomt.job import say
from isomt.metrics import CURVE_COLUMNS, METRIC_COLUMNS, POOLED, SystemLabels
from isomt.specs import Json

_SECOND_TAG = "second tag"
_DRAWS = 5
_CURVE_POINTS = 7
_THRESHOLDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


@dataclass(frozen=True)
class Cloud:
    """One layer's states for some sentences."""

    points: np.ndarray
    content: np.ndarray  # without tag and EOS
    tokens: np.ndarray
    sentences: np.ndarray

    @classmethod
    def pooled(cls, clouds: list["Cloud"]) -> "Cloud":
        fields = cls.__dataclass_fields__
        return cls(*(np.concatenate([getattr(it, name) for it in clouds]) for name in fields))

    @cached_property
    def spread(self) -> Spread:
        return Spread.of(self.points)

    @cached_property
    def directions(self) -> np.ndarray:
        return explanation.principal_directions(self.spread.scatter)

    @cached_property
    def debiased(self) -> Estimate:
        return debiased_isoscore(self.points, self.sentences)

    def at_size(self, size: int) -> dict[str, float]:
        """Mean scores of seeded samples of the rows."""
        draws = range(_DRAWS if size < len(self.points) else 1)
        samples = [np.random.RandomState(it).permutation(len(self.points))[:size] for it in draws]
        spreads = [Spread.of(self.points[rows]) for rows in samples]
        debiased = [debiased_isoscore(self.points[it], self.sentences[it]).value for it in samples]
        return {
            "isoscore": float(np.mean([it.isoscore() for it in spreads])),
            "id": float(np.mean([it.intrinsic_dimension() for it in spreads])),
            "isoscore_debiased": float(np.mean(debiased)),
        }


def layers_of(files: dict[str, Features], side: str) -> Iterator[dict[str, Cloud]]:
    arrays = {
        name: (file[side], file[f"{side}_content"], file[f"{side}_tokens"], file.sentences)
        for name, file in files.items()
    }
    for layer in range(next(iter(arrays.values()))[0].shape[1]):
        yield {
            name: Cloud(states[:, layer], content[:, layer], tokens, sentences)
            for name, (states, content, tokens, sentences) in arrays.items()
        }


def _scores(cloud: Cloud) -> dict[str, float | Estimate]:
    spread = cloud.spread
    return {
        "isoscore": spread.isoscore(),
        "id": spread.intrinsic_dimension(),
        "isoscore_debiased": cloud.debiased,
        "participation_ratio_debiased": 1 + cloud.debiased.value * (spread.dim - 1),
        "mean_singular_value": float(np.sqrt(spread.eigenvalues).mean()),
        "isoscore_without_top": explanation.isoscore_without_top(spread.eigenvalues),
        "isoscore_content": debiased_isoscore(cloud.content, cloud.sentences).value,
        "length_r2": explanation.length_share(cloud.points, cloud.directions[:, 0], cloud.tokens),
    }


def language_labels(pairs: list[str], side: str) -> list[str]:
    """A side's own language, or the other side's where its own is the same in every pair."""
    own, other = ([pair.split("-")[it] for pair in pairs] for it in (0, 1))
    own, other = (own, other) if side == "encoder" else (other, own)
    return own if len(set(own)) > 1 else other


def _separation(clouds: dict[str, Cloud], pooled: Cloud, side: str) -> dict[str, float | Estimate]:
    languages = language_labels(list(clouds), side)
    labels = np.repeat(languages, [len(cloud.points) for cloud in clouds.values()])
    scatters = [Spread.of(pooled.points[labels == it]).scatter for it in sorted(set(languages))]
    directions = [explanation.principal_directions(scatter) for scatter in scatters]
    centred = explanation.centre_each(pooled.points, labels)
    return {
        "between_language_share": explanation.between_share(pooled.points, labels),
        "isoscore_centred": debiased_isoscore(centred, pooled.sentences),
        "probe_accuracy": explanation.probe_accuracy(pooled.points, labels, pooled.sentences),
        "subspace_overlap": explanation.subspace_overlap(directions),
    }


def _curves(cloud: Cloud) -> Iterator[Json]:
    def point(curve: str, x: float, metric: str, value: float) -> Json:
        return {"curve": curve, "x": x, "metric": metric, "value": value}

    for rank, value in enumerate(np.sqrt(cloud.spread.eigenvalues), 1):
        yield point("spectrum", rank, "singular_value", float(value))
    for threshold in _THRESHOLDS:
        yield point("threshold", threshold, "id", cloud.spread.intrinsic_dimension(threshold))
    n = len(cloud.points)
    sizes = np.geomspace(min(n, max(16, n // 32)), n, _CURVE_POINTS)
    for size in np.unique(sizes.round().astype(int)):
        for metric, value in cloud.at_size(size).items():
            yield point("sentences", int(size), metric, value)


def _with_pooled(clouds: dict[str, Cloud]) -> dict[str, Cloud]:
    return clouds | ({POOLED: Cloud.pooled(list(clouds.values()))} if len(clouds) > 1 else {})


def _layer_scores(
    clouds: dict[str, Cloud], side: str
) -> Iterator[tuple[str, Cloud, dict[str, float | Estimate]]]:
    """For each pair, and for all of them pooled."""
    second = clouds.get(_SECOND_TAG)
    clouds = {pair: cloud for pair, cloud in clouds.items() if pair != _SECOND_TAG}
    for pair, cloud in _with_pooled(clouds).items():
        scores = _scores(cloud)
        if pair == POOLED:
            scores |= _separation(clouds, cloud, side)
        if second:
            scores["isoscore_both_tags"] = Cloud.pooled([cloud, second]).debiased.value
        yield pair, cloud, scores


def _influences(prefix: str, scores: dict[str, float | Estimate]) -> dict[str, np.ndarray]:
    return {
        f"{prefix}|{metric}": score.influence.astype(np.float32)
        for metric, score in scores.items()
        if isinstance(score, Estimate)
    }


def measure_geometry(
    pairs: list[str],
    features: list[Path],
    matched_sets: list[Path],
    labels: SystemLabels,
    output: Path,
    curves: Path,
    influence: Path,
) -> None:
    """Score a model's features. One file more than `pairs` is the pair under its second tag."""
    warnings.simplefilter("ignore", UserWarning)  # small samples are drawn on purpose
    files = dict(zip([*pairs, _SECOND_TAG], map(Features, features), strict=False))
    matched = min(read_json(record)["pairs"] for record in matched_sets)
    rows: list[Json] = []
    curve_rows: list[Json] = []
    influences: dict[str, np.ndarray] = {}
    for side in files[pairs[0]].sides:
        layers = list(layers_of(files, side))
        for layer, clouds in enumerate(layers):
            final = layer == len(layers) - 1
            for pair, cloud, scores in _layer_scores(clouds, side):
                where = {**labels, "pair": pair, "side": side}
                n, dim = cloud.points.shape
                if final:
                    sample = cloud.at_size(matched)
                    scores |= {f"{name}_matched": sample[name] for name in ("isoscore", "id")}
                    curve_rows += [where | point for point in _curves(cloud)]
                if final and n <= dim:
                    say(
                        f"Warning: {pair} has {n} sentences for {dim} dimensions; "
                        "the plain scores are strongly biased."
                    )
                for metric, value in _flatten(scores):
                    size = matched if metric.endswith("_matched") else n
                    shape = {"layer": layer, "is_final_layer": final, "n": size, "dim": dim}
                    rows.append({**where, **shape, "metric": metric, "value": value})
                influences[f"sentences|{pair}"] = cloud.sentences
                influences |= _influences(f"{pair}|{side}|{layer}", scores)
    with atomic(influence) as partial, partial.open("wb") as file:
        np.savez(file, **influences)  # type: ignore[arg-type]
    write_tsv(curves, CURVE_COLUMNS, curve_rows)
    write_tsv(output, METRIC_COLUMNS, rows)


def _flatten(scores: dict[str, float | Estimate]) -> Iterator[tuple[str, float]]:
    for metric, score in scores.items():
        if isinstance(score, Estimate):
            low, high = score.interval
            yield from ((metric, score.value), (f"{metric}_low", low), (f"{metric}_high", high))
        else:
            yield metric, score


def measure_trajectory(
    snapshots: Path, pairs: list[str], labels: SystemLabels, output: Path
) -> None:
    """Score the last layer at each kept update."""
    warnings.simplefilter("ignore", UserWarning)
    rows = []
    for folder in sorted(snapshots.glob("[0-9]*"), key=lambda path: int(path.name)):
        files = {pair: Features(folder / f"{pair}.npz") for pair in pairs}
        for side in files[pairs[0]].sides:
            (clouds,) = layers_of(files, side)
            for pair, cloud in _with_pooled(clouds).items():
                where = {**labels, "pair": pair, "side": side, "curve": "updates", "x": folder.name}
                scores = cloud.at_size(len(cloud.points))
                rows += [where | {"metric": name, "value": it} for name, it in scores.items()]
    write_tsv(output, CURVE_COLUMNS, rows)
