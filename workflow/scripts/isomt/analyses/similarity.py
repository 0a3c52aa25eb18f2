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
from isomt.geometry.layers import Layer
from isomt.geometry.metrics import metrics_of, scores_of
from isomt.jobs.findings import note
from isomt.specs import Json
from isomt.storage.features import Features
from isomt.storage.left_out import present

_FEWEST_SHARED = 8
_Rows = tuple[np.ndarray, np.ndarray]
_Compared = Iterator[tuple[Layer, Json]]
_SUFFIXES = ("", "_seeds", "_languages")  # against multi, the next seed, and the other pairs


def _shared_rows(file: Features, other: Features) -> _Rows:
    """By the two sides that share the most: the sources in one-to-many, say."""
    by_side = (
        np.intersect1d(file[first], other[second], return_indices=True)[1:]
        for first, second in product(("source_id", "target_id"), repeat=2)
    )
    first, second = max(by_side, key=lambda rows: len(rows[0]))
    return first, second


def _compared(
    pair: str, file: Features, other: Features, rows: _Rows | None, documents: Documents
) -> _Compared:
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
            yield layer, scores_of(TwoModels(cloud, partner))


def _against_languages(pair: str, files: dict[str, Features], documents: Documents) -> _Compared:
    """The mean over the model's other pairs."""
    by_layer = defaultdict(list)
    for other in sorted(files.keys() - {pair}):
        rows = _shared_rows(files[pair], files[other])
        if len(rows[0]) < _FEWEST_SHARED:
            both = " and ".join(sorted([pair, other]))
            note(both, f"they share {len(rows[0])} sentences, too few for cka_languages.")
            continue
        for layer, scores in _compared(pair, files[pair], files[other], rows, documents):
            by_layer[layer.side, layer.layer].append((layer, scores))
    for found in by_layer.values():
        layer, names = min(found, key=lambda compared: compared[0].n)
        yield layer, {name: fmean(scores[name] for _, scores in found) for name in names}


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
    features_of_multi: list[Path],
    features_of_next_seed: list[Path],
    unit_files: UnitFiles,
    similarity: Path,
) -> None:
    files = dict(zip(pairs, map(Features, features), strict=True))
    documents, table = unit_files.read(), identity.new_table()
    for index, (pair, file) in enumerate(files.items()):
        of_peers = (
            _compared(pair, file, Features(peer[index]), None, documents) if present(peer) else ()
            for peer in (features_of_multi, features_of_next_seed)
        )
        found = (*of_peers, _against_languages(pair, files, documents))
        for suffix, layers in zip(_SUFFIXES, found, strict=True):
            for layer, scores in layers:
                table.add_layer(layer, {name + suffix: score for name, score in scores.items()})
    table.save(similarity)
