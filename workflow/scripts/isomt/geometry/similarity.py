"""The job that sets a model's states against others of the same sentences."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

from isomt.findings import note
from isomt.geometry.clouds import SentenceMeans, TwoModels
from isomt.geometry.documents import Documents
from isomt.geometry.metrics import scores_of
from isomt.geometry.places import Place
from isomt.specs import Json
from isomt.storage.columns import METRIC_COLUMNS, SystemLabels
from isomt.storage.features import Features
from isomt.storage.files import write_tsv
from isomt.storage.left_out import present

_FEWEST_SHARED = 8
_Rows = tuple[np.ndarray, np.ndarray]


def _shared_rows(own: Features, other: Features) -> _Rows:
    """By the two sides that share the most: the sources in one-to-many, say."""
    by_side = (
        np.intersect1d(own[first], other[second], return_indices=True)[1:]
        for first, second in product(("source_id", "target_id"), repeat=2)
    )
    first, second = max(by_side, key=lambda rows: len(rows[0]))
    return first, second


def _compared(
    own: Features, other: Features, rows: _Rows | None, known: Documents
) -> Iterator[tuple[Place, Json]]:
    """Where the depths differ, only the last layers meet. The place's pair is left open."""
    for side in (side for side in own.sides if side in other.sides):
        first, second = (
            SentenceMeans.by_layer(own, side, known),
            SentenceMeans.by_layer(other, side),
        )
        last = len(first) - 1
        partners = dict(enumerate(second)) if len(first) == len(second) else {last: second[-1]}
        for layer, partner in partners.items():
            cloud = first[layer]
            if rows:
                cloud, partner = cloud.rows(rows[0]), partner.rows(rows[1])
            place = Place("", side, layer, layer == last, *cloud.points.shape)
            yield place, scores_of(TwoModels(cloud, partner))


def _against_languages(
    pair: str, files: dict[str, Features], known: Documents
) -> Iterator[tuple[Place, Json]]:
    """The mean over the model's other pairs."""
    by_layer = defaultdict(list)
    for other in sorted(files.keys() - {pair}):
        rows = _shared_rows(files[pair], files[other])
        if len(rows[0]) < _FEWEST_SHARED:
            both = " and ".join(sorted([pair, other]))
            note(both, f"they share {len(rows[0])} sentences, too few for cka_languages.")
            continue
        for place, scores in _compared(files[pair], files[other], rows, known):
            by_layer[place.side, place.layer].append((place, scores))
    for found in by_layer.values():
        place, names = min(found, key=lambda own: own[0].n)
        yield place, {name: fmean(scores[name] for _, scores in found) for name in names}


def measure_similarity(
    pairs: list[str],
    features: list[Path],
    baselines: list[Path],
    next_seed: list[Path],
    documents: list[Path],
    parts: list[Path],
    labels: SystemLabels,
    output: Path,
) -> None:
    """Each metric of two models: as NAME against multi, and as NAME_seeds and NAME_languages."""
    files, rows = dict(zip(pairs, map(Features, features), strict=True)), []
    known = Documents.read(documents, parts)
    for index, (pair, own) in enumerate(files.items()):
        found = {
            suffix: _compared(own, Features(others[index]), None, known)
            for suffix, others in {"": baselines, "_seeds": next_seed}.items()
            if present(others)
        }
        for suffix, layers in (
            found | {"_languages": _against_languages(pair, files, known)}
        ).items():
            for place, scores in layers:
                named = {name + suffix: score for name, score in scores.items()}
                rows += [row | {"pair": pair} for row in place.rows(labels, named)]
    write_tsv(output, METRIC_COLUMNS, rows)
