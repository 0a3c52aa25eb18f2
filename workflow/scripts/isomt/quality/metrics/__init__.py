"""The metrics of translations. Each file of this folder declares one, with `@quality_metric`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from isomt.installation.declarations import instances_in
from isomt.quality.scoring import Scorer
from isomt.specs import Metric

# What a metric also scores, as NAME_copy and NAME_lookup.
BASELINES = {"copy": "copying the source", "lookup": "looking up the nearest training sentence"}


@dataclass(frozen=True, kw_only=True)
class QualityMetric(Metric):
    scorer: Callable[[str], Scorer]  # of sacrebleu's tokenizer for the pair, or of its file's path
    is_always_scored: bool = False  # or only where an experiment lists it under `quality`

    @property
    def baselines(self) -> list[Metric]:
        return [self.with_suffix(f"_{way}", header=way) for way in BASELINES]


def quality_metric(
    name: str, **declared: Any
) -> Callable[[Callable[[str], Scorer]], QualityMetric]:
    """`declared` takes the further fields of `QualityMetric` and `Metric`, such as `header`."""
    usual: dict[str, Any] = {"format": ".1f", "is_compared": True}
    return lambda scorer: QualityMetric(name=name, scorer=scorer, **usual | declared)


@cache
def quality_metrics() -> dict[str, QualityMetric]:
    return instances_in(__name__, QualityMetric)
