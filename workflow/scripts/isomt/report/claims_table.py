"""claims.tsv: each claim in each scope where it can be tested, beside the paper's own count."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import pandas as pd

from isomt.report.claim_notes import ABOUT
from isomt.report.claims import CLAIMS, VOCABULARY_CLAIMS, Claim
from isomt.report.evidence import Evidence
from isomt.report.paper import PAPER_DESIGN, PaperResults, published_values
from isomt.report.results import Results, in_scope, read_table
from isomt.report.verdicts import corrected, finding_of, judge, not_tested
from isomt.specs import Json, Overview, View
from isomt.storage.files import read_json, write_tsv
from isomt.storage.left_out import LeftOut

COLUMNS = (
    *("claim", "section", "text", "scope", "cells_holding", "cells", "effect", "low", "high"),
    *("seeds", "seed_low", "seed_high", "paper_cells_holding", "paper_cells", "verdict"),
    *("direction", "reason", "model_low", "model_high", "models", "replicates", "p_value"),
    *("survives_correction", "seeds_needed", "independent", "unit", "measure", "against_paper"),
    "effect_without_far",
)
_CELL_COLUMNS = ("claim", "scope", "cell", "effect", "holds")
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


def _view_of_both(whole: View, first: str, second: str) -> View:
    """The two experiments on their corpus's own dev set."""
    evaluated = {own.experiment: own for own in whole.evaluated}
    both = [evaluated[first], evaluated[second]]
    return View(f"{first} vs {second}", "claims", both, whole.groups, whole.comparisons)


def _results_left(views: Iterable[View], inputs: list[Path]) -> Iterator[Results]:
    """Of those that have not lost all their models to divergence."""
    for view in views:
        with suppress(LeftOut):
            yield Results(view, _READS, inputs)


def _at_two_scales(overview: Overview, inputs: list[Path]) -> Iterator[Evidence]:
    """By the pairs really trained on: the larger has nowhere fewer, and somewhere more."""
    design = overview.multiparallel, overview.same_script_groups
    views = (
        _view_of_both(overview.whole, larger, smaller)
        for larger, others in overview.resampled.items()
        for smaller in others
        if overview.whole
    )
    for results in _results_left(views, inputs):
        if len(results.view.evaluated) == 2:
            larger, smaller = (evaluated.experiment for evaluated in results.view.evaluated)
            sizes = pd.DataFrame(results.training_sizes)
            shared = sizes.pivot_table("pairs", ["group", "pair"], "experiment").dropna()
            surplus = shared[larger] - shared[smaller]
            if (surplus >= 0).all() and (surplus > 0).any():
                same_size = frozenset(surplus.index[surplus == 0])
                yield Evidence(results.scores, *design, larger, smaller, same_size)


def _evidence_by_topic(overview: Overview, inputs: list[Path]) -> dict[str, list[Evidence]]:
    design = overview.multiparallel, overview.same_script_groups
    everywhere = [
        Evidence(results.scores, *design) for results in _results_left(overview.scopes, inputs)
    ]
    at_two_scales = list(_at_two_scales(overview, inputs))
    multiparallel = [
        evidence
        for evidence in everywhere
        if evidence.scores.frame["setting"].isin(overview.multiparallel).any()
    ]
    for results in _results_left(filter(None, [overview.together]), inputs):
        everywhere.append(Evidence(results.scores, *design))
    return {"any": everywhere, "scale": at_two_scales, "multiparallel": multiparallel}


def _counted(audit: pd.DataFrame, margins: pd.Series) -> Json:
    """These claims are about every cell, so the worst one is the effect, and decides."""
    names = audit[["experiment", "group", "pair"]].agg(", ".join, axis=1)
    if "seed" in audit:  # each drew its own sample, and so has its own vocabularies
        names += ", seed " + audit["seed"]
    cells = zip(names, margins, strict=True)
    return {
        "each_cell": [{"cell": name, "effect": own, "holds": own >= 0} for name, own in cells],
        "cells_holding": int((margins >= 0).sum()),
        "cells": len(margins),
        "effect": margins.min(),
        "verdict": "supported" if margins.min() >= 0 else "contradicted",
    }


def _named(claim: str, section: str, text: str, scope: str) -> Json:
    about = {"unit": ABOUT[claim].unit, "measure": ABOUT[claim].measure}
    return {"claim": claim, "section": section, "text": text, "scope": scope, **about}


def _with_stance(row: Json) -> Json:
    """Against the paper's own numbers where it gives any, and otherwise against its words."""
    if row["verdict"] not in ("supported", "contradicted"):
        return row
    share = row["paper_cells_holding"] / row["paper_cells"] if "paper_cells" in row else 1
    agrees = (row["verdict"] == "supported") == (share > 0.5)
    return row | {"against_paper": "split" if share == 0.5 else "agrees" if agrees else "disagrees"}


def _vocabulary_rows(overview: Overview, inputs: list[Path]) -> Iterator[Json]:
    audits = [read_table(path) for path in inputs if path.name == "vocabulary.tsv"]
    for claim in VOCABULARY_CLAIMS:
        for scope in overview.scopes:
            audit = in_scope(pd.concat(audits), scope) if audits else pd.DataFrame()
            finding = (
                _counted(audit, claim.margins(audit)) if len(audit) else not_tested(claim.name)
            )
            yield _with_stance(_named(claim.name, "3.3", claim.text, scope.name) | finding)


def beside_the_paper(claim: Claim, scope: str, finding: Json) -> Json:
    row = _named(claim.name, claim.section, claim.text, scope)
    if paper := finding_of(claim, paper_evidence(scope)):
        row |= {"paper_cells_holding": sum(paper.holding), "paper_cells": len(paper.cells)}
    return _with_stance(row | finding)


def claim_rows(overview: Overview, inputs: list[Path]) -> Iterator[Json]:
    yield from _vocabulary_rows(overview, inputs)
    by_topic = _evidence_by_topic(overview, inputs)
    for claim in CLAIMS:
        findings = {own.scores.view.name: judge(claim, own) for own in by_topic[claim.about]}
        for scope, finding in (findings or {"": not_tested(claim.name)}).items():
            yield beside_the_paper(claim, scope, finding)


def judge_claims(overview: Overview, inputs: list[Path], output: Path, cells: Path) -> None:
    rows = corrected(list(claim_rows(overview, inputs)))
    each_cell = [
        {"claim": row["claim"], "scope": row["scope"], **cell}
        for row in rows
        for cell in row.pop("each_cell", [])
    ]
    write_tsv(cells, _CELL_COLUMNS, each_cell)
    write_tsv(output, COLUMNS, rows)
