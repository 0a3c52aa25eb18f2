"""A model's states against others of the same sentences."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

from isomt.analyses import Place, analysis, score_table
from isomt.analyses.score_tables import Identity
from isomt.geometry.clouds import SentenceMeans, TwoModels
from isomt.geometry.documents import Documents, UnitFiles
from isomt.geometry.intervals import Score
from isomt.geometry.layers import Layer
from isomt.geometry.metrics import Measured, OfSample, metrics_of, scores_around_the_norm
from isomt.jobs.findings import note
from isomt.storage.features import Features
from isomt.storage.left_out import present

_FEWEST_SHARED = 8
_Rows = tuple[np.ndarray, np.ndarray]
_Paired = Iterator[tuple[Layer, TwoModels]]
_SUFFIXES = ("", "_seeds", "_languages")  # against its counterpart, the next seed, other pairs


def _shared_rows(file: Features, other: Features) -> _Rows:
    """By the two sides that share the most: the sources in one-to-many, say."""
    by_side = (
        np.intersect1d(file[first], other[second], return_indices=True)[1:]
        for first, second in product(("source_id", "target_id"), repeat=2)
    )
    first, second = max(by_side, key=lambda rows: len(rows[0]))
    return first, second


def _paired(
    pair: str, file: Features, other: Features, rows: _Rows | None, documents: Documents
) -> _Paired:
    """Where the depths differ, only the last layers meet."""
    for side in (side for side in file.sides if side in other.sides):
        first = SentenceMeans.by_layer(file, side, documents)
        second, last = SentenceMeans.by_layer(other, side), len(first) - 1
        partners = dict(enumerate(second)) if len(first) == len(second) else {last: second[-1]}
        for number, partner in partners.items():
            cloud = first[number]
            if rows:
                cloud, partner = cloud.rows(rows[0]), partner.rows(rows[1])
            layer = Layer(pair, side, number, number == last, *cloud.points.shape)
            yield layer, TwoModels(cloud, partner)


def _mean(found: list[Measured]) -> Measured:
    """It rests on as many rows as the smallest sample does."""
    if samples := [score for score in found if isinstance(score, OfSample)]:
        return OfSample(fmean(score.value for score in samples), min(score.n for score in samples))
    numbers = [score.value if isinstance(score, Score) else score for score in found]
    known = [number for number in numbers if isinstance(number, int | float)]
    return fmean(known) if known else None


def _against_languages(
    pair: str, files: dict[str, Features], documents: Documents
) -> Iterator[tuple[Layer, dict[str, Measured]]]:
    """The mean over the model's other pairs."""
    by_layer = defaultdict(list)
    for other in sorted(files.keys() - {pair}):
        rows = _shared_rows(files[pair], files[other])
        if len(rows[0]) < _FEWEST_SHARED:
            both = " and ".join(sorted([pair, other]))
            note(both, f"they share {len(rows[0])} sentences, too few for cka_languages.")
            continue
        for layer, languages in _paired(pair, files[pair], files[other], rows, documents):
            scores = scores_around_the_norm(languages, _SUFFIXES[-1])
            by_layer[layer.side, layer.layer].append((layer, scores))
    for found in by_layer.values():
        layer, names = min(found, key=lambda compared: compared[0].n)
        yield layer, {name: _mean([scores[name] for _, scores in found]) for name in names}


@analysis(
    Place.CPU,
    writes={"similarity": score_table("similarity")},
    memory_gb=(2, 2),
    minutes=20,
    option="similarity",
    applies=lambda model: model.has_peer or len(model.pairs) > 1,
    metrics=lambda: [
        metric.with_suffix(end) for metric in metrics_of(TwoModels) for end in _SUFFIXES
    ],
)
def measure_similarity(
    identity: Identity,
    pairs: list[str],
    features: list[Path],
    features_of_counterpart: list[Path],
    features_of_next_seed: list[Path],
    unit_files: UnitFiles,
    similarity: Path,
) -> None:
    files = dict(zip(pairs, map(Features, features), strict=True))
    documents, table = unit_files.read(), identity.new_table()
    for index, (pair, file) in enumerate(files.items()):
        peers = features_of_counterpart, features_of_next_seed
        for suffix, peer in zip(_SUFFIXES, peers, strict=False):
            if present(peer):
                for layer, models in _paired(pair, file, Features(peer[index]), None, documents):
                    table.add_layer(layer, scores_around_the_norm(models, suffix))
        for layer, scores in _against_languages(pair, files, documents):
            table.add_layer(layer, scores)
    table.save(similarity)
