"""claims.tsv: each claim in each scope where it can be tested, beside the paper's own count."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from isomt.report.claims import CLAIMS, VOCABULARY_CLAIMS, Claim
from isomt.report.evidence import Evidence
from isomt.report.paper import PAPER_DESIGN, PaperResults, published_values
from isomt.report.results import Results, in_scope, read_table
from isomt.report.verdicts import NOT_TESTED, corrected, finding_of, judge
from isomt.specs import Json, Overview, View
from isomt.storage.files import read_json, write_tsv

COLUMNS = (
    *("claim", "section", "text", "scope", "cells_holding", "cells", "effect", "low", "high"),
    *("seeds", "seed_low", "seed_high", "paper_cells_holding", "paper_cells", "verdict"),
    *("direction", "reason", "model_low", "model_high", "models", "replicates", "p_value"),
    *("survives_correction", "seeds_needed", "independent"),
)
_READS = ("quality", "geometry", "sizes")


@cache
def paper_evidence(scope: str) -> Evidence:
    """The paper's table of this name; for any other scope, its models on their own dev sets."""
    values, design = published_values(), read_json(PAPER_DESIGN)
    on_own_dev_sets = values.drop_duplicates("experiment")["table"].unique()
    tables = [scope] if scope in set(values["table"]) else on_own_dev_sets
    return Evidence(
        PaperResults(*tables).scores,
        design["multiparallel"],
        design["same_script_groups"],
        *design["scale_pairs"][0],
    )


def _view_of_both(overview: Overview, first: str, second: str) -> View:
    """The two experiments on the first evaluation set that they share."""
    groups: dict[str, list[str]] = {}
    evaluated, comparisons = [], []
    for scope in overview.scopes:
        if any(own.experiment in (first, second) for own in scope.evaluated):
            evaluated += scope.evaluated
            groups |= scope.groups
            comparisons += scope.comparisons
    of_first = (own for own in evaluated if own.experiment == first)
    shared = next(own for own in of_first if replace(own, experiment=second) in evaluated)
    both = [shared, replace(shared, experiment=second)]
    return View(f"{first} vs {second}", "claims", both, groups, comparisons)


def _is_larger(results: Results, first: str, second: str) -> bool:
    """By the pairs that they really trained on: nowhere fewer, and somewhere more."""
    sizes = pd.DataFrame(results.training_sizes)
    shared = sizes.pivot_table("pairs", ["group", "pair"], "experiment").dropna()
    surplus = shared[first] - shared[second]
    return bool((surplus >= 0).all() and (surplus > 0).any())


def _evidence_by_topic(overview: Overview, inputs: list[Path]) -> dict[str, list[Evidence]]:
    design = overview.multiparallel, overview.same_script_groups
    everywhere = [
        Evidence(Results(scope, _READS, inputs).scores, *design) for scope in overview.scopes
    ]
    at_two_scales = []
    for larger, others in overview.resampled.items():
        for smaller in others:
            results = Results(_view_of_both(overview, larger, smaller), _READS, inputs)
            if _is_larger(results, larger, smaller):
                at_two_scales.append(Evidence(results.scores, *design, larger, smaller))
    multiparallel = [
        evidence
        for evidence in everywhere
        if evidence.scores.frame["setting"].isin(overview.multiparallel).any()
    ]
    if overview.together:
        everywhere.append(Evidence(Results(overview.together, _READS, inputs).scores, *design))
    return {"any": everywhere, "scale": at_two_scales, "multiparallel": multiparallel}


def _counted(margins: pd.Series) -> Json:
    """These claims are about every cell, so the worst one is the effect, and decides."""
    if margins.empty:
        return NOT_TESTED
    return {
        "cells_holding": int((margins >= 0).sum()),
        "cells": len(margins),
        "effect": margins.min(),
        "verdict": "supported" if margins.min() >= 0 else "contradicted",
    }


def _vocabulary_rows(overview: Overview, inputs: list[Path]) -> Iterator[Json]:
    audits = [read_table(path) for path in inputs if path.name == "vocabulary.tsv"]
    for claim in VOCABULARY_CLAIMS:
        for scope in overview.scopes:
            margins = claim.margins(in_scope(pd.concat(audits), scope)) if audits else pd.Series()
            named = {"claim": claim.name, "section": "3.3", "text": claim.text, "scope": scope.name}
            yield named | _counted(margins)


def beside_the_paper(claim: Claim, scope: str, finding: Json) -> Json:
    row: Json = {"claim": claim.name, "section": claim.section, "text": claim.text, "scope": scope}
    if paper := finding_of(claim, paper_evidence(scope)):
        row |= {"paper_cells_holding": sum(paper.holding), "paper_cells": len(paper.cells)}
    return row | finding


def claim_rows(overview: Overview, inputs: list[Path]) -> Iterator[Json]:
    yield from _vocabulary_rows(overview, inputs)
    by_topic = _evidence_by_topic(overview, inputs)
    for claim in CLAIMS:
        findings = {own.scores.view.name: judge(claim, own) for own in by_topic[claim.about]}
        for scope, finding in (findings or {"": NOT_TESTED}).items():
            yield beside_the_paper(claim, scope, finding)


def judge_claims(overview: Overview, inputs: list[Path], output: Path) -> None:
    write_tsv(output, COLUMNS, corrected(list(claim_rows(overview, inputs))))
