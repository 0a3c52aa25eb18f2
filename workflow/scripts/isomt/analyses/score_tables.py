"""One analysis's scores of one model, each with its noise, in one file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from isomt.geometry.clouds import noise_of_samples
from isomt.geometry.intervals import Score
from isomt.geometry.layers import Layer
from isomt.geometry.metrics import Measured, OfSample, state_metrics
from isomt.specs import Json
from isomt.storage.arrays import opened_arrays, save_arrays
from isomt.storage.columns import BEFORE_NORM, WITHOUT_FAR, SystemLabels
from isomt.translation.model_folder import ModelFolder


@dataclass(frozen=True)
class Row:
    pair: str
    metric: str
    value: float
    n: int | None = None
    side: str | None = None  # this and the next three are for a score of states
    layer: int | None = None
    is_final_layer: bool | None = None
    dim: int | None = None
    influence: np.ndarray | None = None  # with `sentences`, as a `Score` has them
    sentences: np.ndarray | None = None


_ARRAYS = ("influence", "sentences")


@dataclass(frozen=True)
class ScoreTable:
    labels: SystemLabels
    weights: str  # a name that equal models have in common
    rows: list[Row] = field(default_factory=list)

    def add(self, pair: str, metric: str, score: float | Score, n: int | None = None) -> None:
        if isinstance(score, Score):
            row = Row(pair, metric, score.value, n)
            self.rows.append(replace(row, influence=score.influence, sentences=score.sentences))
        else:
            self.rows.append(Row(pair, metric, score, n))

    def add_layer(self, layer: Layer, measured: dict[str, Measured]) -> None:
        noises: dict[str, Json] = {
            name: {"influence": score.influence.astype(np.float32), "sentences": score.sentences}
            if isinstance(score, Score) and len(score.influence)
            else {}
            for name, score in measured.items()
        }
        for name, score in measured.items():
            if score is None:
                continue
            plain = name.removesuffix(WITHOUT_FAR).removesuffix(BEFORE_NORM)
            lender = state_metrics()[plain].noise_of if plain in state_metrics() else None
            noise = noises[name.replace(plain, lender) if lender else name]
            value = score.value if isinstance(score, Score | OfSample) else score
            row = Row(metric=name, value=value, **vars(layer), **noise)
            if isinstance(score, OfSample):
                scale = noise_of_samples(score.n, layer.n)
                row = replace(
                    row, n=score.n, influence=noise["influence"] * scale if noise else None
                )
            self.rows.append(row)
            if isinstance(score, Score):
                estimate = score.estimate()
                for end, bound in (("_low", estimate.low), ("_high", estimate.high)):
                    self.rows.append(Row(metric=name + end, value=bound, **vars(layer)))

    def records(self) -> Iterator[Json]:
        """Its rows of metrics.tsv."""
        for row in self.rows:
            yield self.labels | {key: cell for key, cell in vars(row).items() if key not in _ARRAYS}

    def save(self, path: Path) -> None:
        arrays: dict[int, tuple[str, np.ndarray]] = {}  # each once, by its identity

        def stored(cell: object) -> object:
            if not isinstance(cell, np.ndarray):
                return cell
            return arrays.setdefault(id(cell), (f"array{len(arrays)}", cell))[0]

        rows = [{key: stored(cell) for key, cell in vars(row).items()} for row in self.rows]
        table = json.dumps(vars(self) | {"rows": rows}, default=np.generic.item).encode()
        save_arrays(path, {"table": np.frombuffer(table, np.uint8), **dict(arrays.values())})

    @classmethod
    def load(cls, path: Path) -> "ScoreTable":
        with opened_arrays(path) as archive:
            arrays = dict(archive)
        table = json.loads(arrays["table"].tobytes())
        rows = (
            row | {key: arrays[row[key]] for key in _ARRAYS if row[key]} for row in table["rows"]
        )
        return cls(**table | {"rows": [Row(**row) for row in rows]})


@dataclass(frozen=True)
class Identity:
    """Whose scores an analysis writes."""

    labels: SystemLabels
    pointer: Path | None = None  # to a trained model's folder of the store

    def new_table(self) -> ScoreTable:
        stored = ModelFolder.of_record(self.pointer).path.name if self.pointer else None
        return ScoreTable(self.labels, stored or str(self.labels["system"]))
