"""Judging one claim on some evidence. docs/method.md states the rule that `Finding` applies."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from isomt.geometry.intervals import Estimate, mean
from isomt.report.claim_notes import ABOUT
from isomt.report.claims import Claim
from isomt.report.evidence import BySeed, Cells, Evidence
from isomt.report.replication import Replicated, interval_of_seeds, over_models
from isomt.specs import Json

_ROUNDING = 1e-12
_LEVEL = 0.05
_NOTABLE = 0.001  # the least difference that the report prints
_SEEDS_FOR_THEIR_OWN_INTERVAL = 3


@dataclass(frozen=True)
class Finding:
    cells: list[dict[str, Estimate]]  # by seed, and positive where the claim holds
    holding: list[bool]
    names: tuple[str, ...] = ()  # of the cells

    @cached_property
    def estimates(self) -> list[Estimate]:
        return [estimate for cell in self.cells for estimate in cell.values()]

    @cached_property
    def effect(self) -> Replicated:
        return over_models(self.estimates)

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
        return effect.value / effect.standard_error if effect.has_interval else effect.value


def _of_difference(claim: Claim, difference: Cells, evidence: Evidence) -> Finding | None:
    known = (
        BySeed(cell.name, {seed: estimate for seed, estimate in cell.items() if estimate.is_known})
        for cell in difference(evidence)
    )
    if not (cells := list(filter(None, known))):
        return None
    names = tuple(cell.name for cell in cells)
    means = [fmean(estimate.value for estimate in cell.values()) for cell in cells]
    if claim.within is None:
        least = -_ROUNDING if claim.ties_hold else _ROUNDING
        return Finding(list(cells), [value > least for value in means], names)
    # One sign for all, since the size of each model's own noise would count against the claim.
    margin, sign = Estimate(claim.within), 1 if fmean(means) >= 0 else -1
    left = [{seed: margin - estimate * sign for seed, estimate in cell.items()} for cell in cells]
    return Finding(left, [abs(value) < claim.within - _ROUNDING for value in means], names)


def finding_of(claim: Claim, evidence: Evidence) -> Finding | None:
    """With a premise, the weaker of the two decides."""
    own = _of_difference(claim, claim.cells, evidence)
    if not (own and claim.premise and (premise := _of_difference(claim, claim.premise, evidence))):
        return own
    both = [first and second for first, second in zip(own.holding, premise.holding, strict=True)]
    return replace(min(own, premise, key=lambda finding: finding.strength), holding=both)


def _narrower_intervals(finding: Finding) -> Json:
    """Over sentences alone, and over seeds alone. They decide nothing."""
    row: Json = {}
    overall, seeds = mean(finding.estimates), sorted(set.intersection(*map(set, finding.cells)))
    if len(overall.influence):
        row["low"], row["high"] = overall.interval
    if len(seeds) >= _SEEDS_FOR_THEIR_OWN_INTERVAL:
        by_seed = [fmean(cell[seed].value for cell in finding.cells) for seed in seeds]
        row["seed_low"], row["seed_high"] = interval_of_seeds(by_seed)
    return row | {"seeds": len(seeds)}


def not_tested(claim: str) -> Json:
    reason = f"it needs {ABOUT[claim].needs}"
    return {"cells_holding": 0, "cells": 0, "verdict": "not tested", "reason": reason}


def _each_cell(finding: Finding) -> list[Json]:
    means = (fmean(estimate.value for estimate in cell.values()) for cell in finding.cells)
    cells = zip(finding.names, means, finding.holding, strict=True)
    return [{"cell": name, "effect": effect, "holds": holds} for name, effect, holds in cells]


def _if_far_rows_decide(claim: Claim, evidence: Evidence, finding: Finding) -> Json:
    """They do if they make half of its effect, or if its verdict does not stand without them."""
    scores = evidence.scores.without_far_rows
    if not (scores and (without := finding_of(claim, replace(evidence, scores=scores)))):
        return {}
    effect, left = finding.effect.value, without.effect.value
    falls = not finding.doubt and without.verdict != finding.verdict
    if not falls and abs(effect - left) <= max(abs(effect) / 2, _NOTABLE):
        return {}
    return {
        "verdict": "inconclusive",
        "reason": f"a few far rows decide it: without them the effect is {left:+.3f}",
        "effect_without_far": left,
        "seeds_needed": None,
    }


def judge(claim: Claim, evidence: Evidence) -> Json:
    """A row of claims.tsv, with its rows of claim-cells.tsv."""
    if (finding := finding_of(claim, evidence)) is None:
        return not_tested(claim.name)
    effect = finding.effect
    row = {
        "cells_holding": sum(finding.holding),
        "cells": len(finding.cells),
        "effect": effect.value,
        **_narrower_intervals(finding),
        "verdict": finding.verdict,
        "direction": "for"
        if effect.value > 0
        else "against"
        if effect.value
        else "neither for nor against",
        "reason": finding.doubt,
        "models": effect.models,
        "replicates": effect.replicates,
        "independent": evidence.scores.independent,
        "each_cell": _each_cell(finding),
    }
    if effect.has_interval:
        row["model_low"], row["model_high"] = effect.interval
        row["p_value"] = effect.p_value
    if effect.has_interval and effect.p_value >= _LEVEL:
        row["seeds_needed"] = effect.seeds_needed(round(fmean(map(len, finding.cells))))
        if row["seeds_needed"] is None:
            row["reason"] = (
                f"{finding.doubt}, and more seeds alone would not settle so small an effect"
            )
    return row | _if_far_rows_decide(claim, evidence, finding)


def corrected(rows: list[Json]) -> list[Json]:
    """Mark the verdicts that survive Holm's correction over all rows that have a p-value."""
    tested = sorted((row for row in rows if "p_value" in row), key=lambda row: row["p_value"])
    survives = True
    for rank, row in enumerate(tested):
        survives = survives and row["p_value"] < _LEVEL / (len(tested) - rank)
        if row["verdict"] != "inconclusive":
            row["survives_correction"] = survives
    return rows
