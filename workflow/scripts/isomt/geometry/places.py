"""From a layer's scores to rows of metrics.tsv."""

from collections.abc import Iterator
from dataclasses import dataclass

from isomt.geometry.intervals import Estimate
from isomt.geometry.metrics import OfSample, Score
from isomt.specs import Json
from isomt.storage.columns import SystemLabels


@dataclass(frozen=True)
class Place:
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
