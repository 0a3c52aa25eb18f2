"""Imported models against one another, in dimensions used, which compare across widths."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from isomt.geometry.intervals import Estimate, Score, mean
from isomt.inference.comparisons import Import
from isomt.inference.scores import Scores
from isomt.inference.ways import BESIDE_CONTENT, CONTENT, Way, disagree
from isomt.storage.columns import BEFORE_NORM, MAIN, POOLED
from isomt.storage.features import SIDES

FIRST_WAY = Way("difference", "on the sentences' tokens alone", CONTENT)


@dataclass(frozen=True)
class Stack:
    """One side of one imported model."""

    experiment: str
    group: str
    model: str
    side: str


@dataclass(frozen=True)
class Contrast:
    """`compared` minus `baseline` in their last layers, as a mean over these pairs."""

    compared: Stack
    baseline: Stack
    pairs: list[str]
    differences: dict[Way, Estimate]
    cka: float

    @property
    def difference(self) -> Estimate:
        return self.differences[FIRST_WAY]

    @property
    def ways_that_disagree(self) -> list[Way]:
        return [way for way in BESIDE_CONTENT if disagree(self.difference, self.differences[way])]

    @property
    def outcome(self) -> str:
        if self.ways_that_disagree:
            return "undecided"
        if not self.difference.excludes_zero:
            return "unclear"
        return "more" if self.difference.value > 0 else "fewer"


class SideBySide:
    def __init__(self, scores: Scores) -> None:
        self.imports, self.independent = scores.view.imports, scores.independent
        frame = scores.frame
        is_imported = (frame["seed"] == "") & (frame["variant_of_model"] == MAIN)
        self._frame = frame[is_imported & (frame["pair"] != POOLED) & (frame["side"] != "")]

    @cached_property
    def _rows(self) -> dict[Stack, dict[tuple[str, str, int], Any]]:
        """By pair, metric and layer."""
        rows: dict[Stack, dict[tuple[str, str, int], Any]] = {}
        for row in self._frame.itertuples():
            stack = Stack(row.experiment, row.group, row.model, row.side)
            rows.setdefault(stack, {})[row.pair, row.metric, int(row.layer)] = row
        return rows

    def stacks_of(self, model: Import) -> list[Stack]:
        stacks = (Stack(model.experiment, model.group, model.model, side) for side in SIDES)
        return [stack for stack in stacks if stack in self._rows]

    def pairs(self, stack: Stack) -> list[str]:
        return list(dict.fromkeys(pair for pair, _, _ in self._rows[stack]))

    def depth(self, stack: Stack) -> int:
        return max(layer for _, _, layer in self._rows[stack])

    def width(self, stack: Stack) -> int:
        return int(next(iter(self._rows[stack].values())).dim)

    def has_a_final_norm(self, stack: Stack) -> bool:
        return any(metric.endswith(BEFORE_NORM) for _, metric, _ in self._rows[stack])

    def dimensions(self, stack: Stack, pair: str, way: Way, layer: int | None = None) -> Score:
        """The debiased participation ratio, by default of the last layer."""
        rows, layer = self._rows[stack], self.depth(stack) if layer is None else layer
        before_norm = rows.get((pair, way.metric + BEFORE_NORM, layer))
        row = before_norm if way.is_before_norm and before_norm else rows[pair, way.metric, layer]
        scaled = Score(row.value, row.influence, row.sentences) * (row.dim - 1)
        return replace(scaled, value=scaled.value + 1)

    def difference(
        self, stacks: tuple[Stack, Stack], pairs: list[str], way: Way, layer: int | None = None
    ) -> Estimate:
        """Its interval is paired, since both have read the same sentences."""
        first, second = (
            mean([self.dimensions(stack, pair, way, layer) for pair in pairs]) for stack in stacks
        )
        return (first - second).estimate(self.independent)

    def contrast(self, stacks: tuple[Stack, Stack], pairs: list[str]) -> Contrast:
        differences = {
            way: self.difference(stacks, pairs, way) for way in (FIRST_WAY, *BESIDE_CONTENT)
        }
        compared, baseline = stacks
        rows = (
            self._rows[compared].get((pair, "cka_content", self.depth(compared))) for pair in pairs
        )
        ckas = [row.value for row in rows if row and compared.model != baseline.model]
        return Contrast(*stacks, pairs, differences, float(np.mean(ckas or np.nan)))

    def against_counterpart(self, model: Import) -> Iterator[tuple[Stack, Stack]]:
        for stack in self.stacks_of(model):
            if (other := replace(stack, model=str(model.counterpart))) in self._rows:
                yield stack, other

    def stacks_to_contrast(self, model: Import) -> Iterator[tuple[Stack, Stack]]:
        """Its encoder against its decoder, and each against its counterpart's."""
        if len(stacks := self.stacks_of(model)) == 2:
            yield stacks[0], stacks[1]
        yield from self.against_counterpart(model)
