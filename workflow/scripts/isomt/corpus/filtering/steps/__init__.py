"""The filters that run on a CPU, each in a file of this folder. Step 6 is `similarity.py`.

The planner imports these files too, and it has no Polars, so they use only a frame's methods.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from isomt.corpus.filtering.identifier import LanguageIdentifier
from isomt.installation.declarations import subclasses_in
from isomt.specs import Json, Language

if TYPE_CHECKING:
    from polars import DataFrame

SIDES = ("source", "target")


@dataclass(frozen=True)
class FilterRules:
    languages: list[Language]
    steps: dict[str, Json]  # those that are on, in order, each with the values of its keys
    labels: dict[str, list[str]] = field(default_factory=dict)  # that step 5 accepts; none for any


@dataclass(frozen=True)
class Shard:
    """What a step may know besides the rows that it judges."""

    languages: list[Language]  # of the source and the target
    dev: "DataFrame"
    batches: Callable[[], Iterable["DataFrame"]]  # all of the shard's rows
    length_model: Path | None = None
    identifier: LanguageIdentifier | None = None


@dataclass
class Step(ABC):
    shard: Shard
    settings: Json  # the values of its keys

    name: ClassVar[str]  # in the audit
    position: ClassVar[float]  # the steps run in this order
    likely_cause: ClassVar[str]  # for the error when it rejects nearly everything
    keys: ClassVar[dict[str, Any]] = {}  # that it adds to a filter, each as (type, Field)
    notices_swaps: ClassVar[bool] = False  # is it what rejects a part whose sides are swapped?

    @classmethod
    def is_on(cls, chosen: Json) -> bool:
        """`chosen` has all of a filter's keys, or none where the corpus has no filter."""
        return any(chosen.get(key) is not None and chosen[key] is not False for key in cls.keys)

    @abstractmethod
    def rejects(self, rows: "DataFrame") -> np.ndarray:
        """A boolean for each row. The columns are `row` (its number), `source` and `target`."""


@cache
def known_steps() -> dict[str, type[Step]]:
    return dict(sorted(subclasses_in(__name__, Step).items(), key=lambda step: step[1].position))


def steps_that_are_on(chosen: Json) -> dict[str, Json]:
    return {
        name: {key: chosen[key] for key in step.keys}
        for name, step in known_steps().items()
        if step.is_on(chosen)
    }
