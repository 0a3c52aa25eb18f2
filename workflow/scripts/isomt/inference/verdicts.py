"""Judging one claim on some evidence. docs/method.md states the rule that `Weighing` applies."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from isomt.geometry.intervals import Estimate, Score
from isomt.inference.claim_notes import ABOUT
from isomt.inference.claims import Claim
from isomt.inference.evidence import BySeed, Cells, Evidence
from isomt.inference.replicates import over_models, seeds_needed, widest_interval
from isomt.inference.ways import BESIDE_THE_PAPERS, disagree
from isomt.specs import Json

_ROUNDING = 1e-12
_LEVEL = 0.05
_NOTABLE = 0.001  # the least difference that the report prints


@dataclass(frozen=True)
class Weighing:
    cells: list[dict[str, Score]]  # by seed, and positive where the claim holds
    holding: list[bool]
    names: tuple[str, ...] = ()  # of the cells

    @cached_property
    def scores(self) -> list[Score]:
        return [score for cell in self.cells for score in cell.values()]

    @cached_property
    def effect(self) -> Estimate:
        return over_models(self.scores)

    @cached_property
    def doubt(self) -> str | None:
        """Why it is inconclusive."""
        effect, share = self.effect, fmean(self.holding)
        if effect.replicates == 1:
            return "one training cannot tell it from chance; that takes more seeds or groups"
        if math.isnan(effect.sentence_error):
            return "its evaluation set has too few documents for an interval"
        if not effect.has_interval:
            return "its replicates tie exactly, and so show no spread"
        if effect.p_value >= _LEVEL:
            return "its interval includes 0"
        if not (share > 0.5 if effect.value > 0 else share < 0.5):
            return "at least half of the cells point the other way"
        return None

    @property
    def verdict(self) -> str:
        if self.doubt:
            return "inconclusive"
        return "supported" if self.effect.value > 0 else "contradicted"

    @property
    def strength(self) -> float:
        effect = self.effect
        error = math.hypot(effect.model_error, effect.sentence_error)
        return effect.value / error if effect.has_interval else effect.value


def _of_difference(claim: Claim, difference: Cells, evidence: Evidence) -> Weighing | None:
    known = (
        BySeed(cell.name, {seed: score for seed, score in cell.items() if score.is_known})
        for cell in difference(evidence)
    )
    if not (cells := list(filter(None, known))):
        return None
    names = tuple(cell.name for cell in cells)
    means = [fmean(score.value for score in cell.values()) for cell in cells]
    if claim.within is None:
        least = -_ROUNDING if claim.ties_hold else _ROUNDING
        return Weighing(list(cells), [value > least for value in means], names)
    # One sign for all, since the size of each model's noise would count against the claim.
    margin, sign = Score(claim.within), 1 if fmean(means) >= 0 else -1
    left = [{seed: margin - score * sign for seed, score in cell.items()} for cell in cells]
    return Weighing(left, [abs(value) < claim.within - _ROUNDING for value in means], names)


def weigh(claim: Claim, evidence: Evidence) -> Weighing | None:
    """With a premise, the weaker of the two decides."""
    of_claim = _of_difference(claim, claim.cells, evidence)
    premise = _of_difference(claim, claim.premise, evidence) if claim.premise else None
    if not (of_claim and premise):
        return of_claim
    both = list(map(all, zip(of_claim.holding, premise.holding, strict=True)))
    return replace(min(of_claim, premise, key=lambda weighing: weighing.strength), holding=both)


def not_tested(claim: str) -> Json:
    reason = f"it needs {ABOUT[claim].needs}"
    return {"cells_holding": 0, "cells": 0, "verdict": "not tested", "reason": reason}


def _each_cell(weighing: Weighing) -> list[Json]:
    means = (fmean(score.value for score in cell.values()) for cell in weighing.cells)
    cells = zip(weighing.names, means, weighing.holding, strict=True)
    return [{"cell": name, "effect": effect, "holds": holds} for name, effect, holds in cells]


def _if_far_rows_decide(claim: Claim, evidence: Evidence, weighing: Weighing) -> Json:
    """They do if they make half of its effect, or if its verdict does not stand without them."""
    scores = evidence.scores.without_far_rows
    if not (scores and (without := weigh(claim, replace(evidence, scores=scores)))):
        return {}
    effect, left = weighing.effect.value, without.effect.value
    falls = not weighing.doubt and without.verdict != weighing.verdict
    if not falls and abs(effect - left) <= max(abs(effect) / 2, _NOTABLE):
        return {}
    return {
        "verdict": "inconclusive",
        "reason": f"a few far rows decide it: without them the effect is {left:+.3f}",
        "effect_without_far": left,
        "seeds_needed": None,
    }


def _if_other_ways_disagree(claim: Claim, evidence: Evidence, weighing: Weighing) -> Json:
    """The verdict stays, since the claim is about the paper's definition."""
    independent, against = evidence.scores.independent, []
    for way in BESIDE_THE_PAPERS if claim.is_in_the_summary else ():
        if evidence.scores.has(way.metric) and (other := weigh(claim, evidence.measured(way))):
            effects = (
                widest_interval(weighed.scores, independent) for weighed in (weighing, other)
            )
            if disagree(*effects):
                against.append(f"{other.effect.value:+.3f} {way.words}")
    return {"ways_that_disagree": ", ".join(against)} if against else {}


def judge(claim: Claim, evidence: Evidence) -> Json:
    """A row of claims.tsv, with its rows of claim-cells.tsv."""
    if (weighing := weigh(claim, evidence)) is None:
        return not_tested(claim.name)
    effect = weighing.effect
    row = {
        "cells_holding": sum(weighing.holding),
        "cells": len(weighing.cells),
        "effect": effect.value,
        "verdict": weighing.verdict,
        "direction": "for"
        if effect.value > 0
        else "against"
        if effect.value
        else "neither for nor against",
        "reason": weighing.doubt,
        "models": effect.models,
        "replicates": effect.replicates,
        "each_cell": _each_cell(weighing),
    }
    if effect.has_interval:
        row["model_low"], row["model_high"] = effect.interval
        row["p_value"] = effect.p_value
    if effect.has_interval and effect.p_value >= _LEVEL:
        row["seeds_needed"] = seeds_needed(effect, round(fmean(map(len, weighing.cells))))
        if row["seeds_needed"] is None:
            row["reason"] = (
                f"{weighing.doubt}, and more seeds alone would not settle so small an effect"
            )
    row |= _if_other_ways_disagree(claim, evidence, weighing)
    return row | _if_far_rows_decide(claim, evidence, weighing)


def surviving_correction(tested: list[Json]) -> list[bool]:
    """For each row, whether its `p_value` passes Holm's correction over all of them."""
    survives, passed = True, {}
    by_size = sorted(range(len(tested)), key=lambda index: tested[index]["p_value"])
    for rank, index in enumerate(by_size):
        survives = survives and tested[index]["p_value"] < _LEVEL / (len(tested) - rank)
        passed[index] = survives
    return [passed[index] for index in range(len(tested))]


def corrected(rows: list[Json]) -> list[Json]:
    """Mark the verdicts that survive the correction over all rows that have a p-value."""
    tested = [row for row in rows if "p_value" in row]
    for row, survives in zip(tested, surviving_correction(tested), strict=True):
        if row["verdict"] != "inconclusive":
            row["survives_correction"] = survives
    return rows
