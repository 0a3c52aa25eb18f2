"""What a claim is judged on, and the ways to cut that into cells."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

import pandas as pd

from isomt.geometry.intervals import Score, mean
from isomt.inference.scores import DEBIASED, Cell, Scores
from isomt.inference.ways import Way
from isomt.specs import source_of, target_of
from isomt.storage.columns import POOLED


@dataclass(frozen=True)
class Evidence:
    scores: Scores
    multiparallel: list[str]
    same_script_groups: list[str]
    larger: str | None = None  # for claims about scale: the two experiments
    smaller: str | None = None
    same_size: frozenset[tuple[str, str]] = frozenset()  # each group and pair that did not grow
    other_metric: str | None = None  # in place of the paper's

    @cached_property
    def metric(self) -> str:
        """The paper published the plain score only."""
        return self.other_metric or (DEBIASED if self.scores.has(DEBIASED) else "isoscore")

    def measured(self, way: Way) -> "Evidence":
        scores = self.scores.before_norm if way.is_before_norm else self.scores
        return replace(self, scores=scores, other_metric=way.metric)

    def has_one_source(self, group: str) -> bool:
        return len(set(map(source_of, self.scores.view.groups[group]))) == 1

    def has_several_scripts(self, group: str) -> bool:
        targets = set(map(target_of, self.scores.view.groups[group]))
        return len(targets) > 1 and group not in self.same_script_groups

    def grew(self, cell: Cell, system: str) -> bool:
        """Where a cap does not bite, both scales have the same model."""
        pairs = [cell.pair] if system == "bi" else self.scores.view.groups[cell.group]
        return any((cell.group, pair) not in self.same_size for pair in pairs)

    def multi(self, cell: Cell, side: str, layer: int | None = None) -> Score:
        return self.scores.get(cell, "multi", side, self.metric, layer=layer)

    def gap(self, cell: Cell, side: str, metric: str | None = None) -> Score:
        return self.scores.gap(cell, side, metric or self.metric)

    def separation(self, cell: Cell, side: str) -> Score:
        return self.multi(cell, side) - self.multi(cell.pooled, side)

    def rise(self, cell: Cell) -> Score:
        """From the first decoder layer's output to the last's, before any final norm."""
        if pd.isna(self.scores.get(cell, "multi", "decoder", self.metric, layer=2).value):
            return Score(float("nan"))
        last = self.scores.before_norm.get(cell, "multi", "decoder", self.metric)
        return last - self.multi(cell, "decoder", layer=1)


class BySeed(dict[str, Score]):
    """A cell's score under each seed."""

    def __init__(self, name: str, scores: dict[str, Score]) -> None:
        super().__init__(scores)
        self.name = name


def _by_seed(seeds: list[Cell], measure: Callable[[Cell], Score], *words: str) -> BySeed:
    name = ", ".join([seeds[0].setting, seeds[0].group, seeds[0].pair, *words])
    return BySeed(name, {cell.seed: measure(cell) for cell in seeds})


Measure = Callable[[Evidence, Cell], Score]
Cells = Callable[[Evidence], Iterator[BySeed]]


def each_pair(measure: Measure, where: Callable[[Evidence, Cell], bool] = lambda *_: True) -> Cells:
    def cells(evidence: Evidence) -> Iterator[BySeed]:
        for seeds in evidence.scores.across_seeds():
            if where(evidence, seeds[0]):
                yield _by_seed(seeds, partial(measure, evidence))

    return cells


def each_group(measure: Measure) -> Cells:
    def cells(evidence: Evidence) -> Iterator[BySeed]:
        for seeds in evidence.scores.across_seeds(pooled=True):
            if seeds[0].pair == POOLED:
                yield _by_seed(seeds, partial(measure, evidence))

    return cells


def smaller_for_same_script(measure: Measure) -> Cells:
    """A cell for each two groups of a multiparallel experiment, of which one shares a script."""

    def cells(evidence: Evidence) -> Iterator[BySeed]:
        groups: dict[tuple[str, str], dict[str, list[Score]]] = {}
        for cell in (cell for seeds in evidence.scores.across_seeds() for cell in seeds):
            if cell.setting in evidence.multiparallel:
                by_seed = groups.setdefault((cell.setting, cell.group), {})
                by_seed.setdefault(cell.seed, []).append(measure(evidence, cell))
        for same, other in product(groups, repeat=2):
            if (
                same[0] == other[0]
                and same[1] in evidence.same_script_groups
                and evidence.has_several_scripts(other[1])
            ):
                differences = {
                    seed: mean(groups[other][seed]) - mean(score)
                    for seed, score in groups[same].items()
                    if seed in groups[other]
                }
                yield BySeed(f"{same[0]}, {other[1]} - {same[1]}", differences)

    return cells


def lower_at_scale(side: str, pooled: bool = False) -> Cells:
    def drop(evidence: Evidence, system: str, small: Cell) -> Score:
        large = replace(small, setting=str(evidence.larger))
        score = partial(evidence.scores.get, system=system, side=side, metric=evidence.metric)
        return score(small) - score(large)

    def cells(evidence: Evidence) -> Iterator[BySeed]:
        for seeds, system in product(evidence.scores.across_seeds(pooled=True), ("multi", "bi")):
            is_wanted = seeds[0].setting == evidence.smaller and (seeds[0].pair == POOLED) == pooled
            if is_wanted and evidence.grew(seeds[0], system):
                yield _by_seed(seeds, partial(drop, evidence, system), system)

    return cells
