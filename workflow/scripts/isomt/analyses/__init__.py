"""What is done to a finished model on an evaluation set. Each analysis is declared here once.

Its rule follows from the declaration. Its function's parameters say what it reads, by their names:

- another analysis's output, such as `features`; or with `_of_multi`, `_of_counterpart` or
  `_of_next_seed` after it, that of another model;
- what `study/plan/evaluations.py` offers, such as `model`, `identity`, `evaluation_sets` or `beam`.

The planner imports these files too, and it has neither PyTorch nor scikit-learn.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from isomt.specs import Metric

Amount = float | tuple[float, float]  # a pair is (constant, for each GB of input)


class Place(Enum):
    MODEL = auto()  # in the model's env, and on its device
    COMET = auto()  # in COMET's env, on the study's device
    CPU = auto()  # in the report's env, as a job of the queue
    DRIVER = auto()  # in the report's env, beside Snakemake


@dataclass(frozen=True)
class Output:
    """`path` is below the study's folder. With `{direction}`, each pair has a job of its own."""

    path: str
    joined_into: str | None = None  # a TSV of the whole study. `metrics` takes score tables
    only_on_its_dev_set: bool = False  # is it joined

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("{evaluation}")


def score_table(name: str) -> Output:
    return Output(f"scores/{{evaluation}}/{name}.scores.npz", "metrics")


@dataclass(frozen=True)
class Candidate:
    """What decides whether an analysis applies to a model."""

    pairs: tuple[str, ...]
    is_imported: bool
    translates: bool
    has_peer: bool  # a counterpart, or another seed
    follows_training: bool  # with `trajectory`


@dataclass(frozen=True)
class Analysis:
    compute: Callable[..., None]
    place: Place
    writes: dict[str, Output]  # by its parameters' names, which views and other analyses read
    memory_gb: Amount
    minutes: Amount
    applies: Callable[[Candidate], bool] = lambda _: True
    option: str | None = None  # the word under `analyses` that asks for it, for the main models
    metrics: Callable[[], Iterable[Metric]] = tuple  # those of its score table
    # For a model's job. Raise it when code outside its file changes what it writes.
    version: int | None = None
    priority: int = 0

    @property
    def name(self) -> str:
        return self.compute.__name__

    @cached_property
    def reads(self) -> list[str]:
        parameters = inspect.signature(self.compute).parameters
        return [name for name in parameters if name not in (*self.writes, "device")]

    def __call__(self, *arguments: Any, **named: Any) -> None:
        self.compute(*arguments, **named)


def analysis(place: Place, **declared: Any) -> Callable[[Callable[..., None]], Analysis]:
    """`declared` takes the further fields of `Analysis`."""
    return lambda compute: Analysis(compute, place, **declared)
