"""Judging each claim. docs/method.md states the rule that `verdict` applies."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from isomt.files import read_json, write_tsv
from isomt.geometry.intervals import Estimate, mean
from isomt.report.claims import CLAIMS, VOCABULARY_CLAIMS, Claim, Evidence
from isomt.report.scores import PAPER_RESULTS, RESOURCES, Scores, in_view, paper_view, read_table
from isomt.specs import Json, Overview, View

SEEDS_NEEDED = 3
NOT_TESTED = "not tested"
COLUMNS = (
    *("claim", "section", "text", "scope", "cells_holding", "cells", "effect", "low", "high"),
    *("seeds", "seed_low", "seed_high", "paper_cells_holding", "paper_cells", "verdict"),
)
_ROUNDING = 1e-12


def verdict(
    holding: int,
    cells: int,
    intervals: list[tuple[float, float]],
    seeds: int,
    compares_systems: bool,
) -> str:
    if cells == 0:
        return NOT_TESTED
    if intervals:
        supported = all(low > 0 for low, _ in intervals) and holding > cells / 2
        contradicted = all(high < 0 for _, high in intervals) and holding < cells / 2
    else:
        supported, contradicted = holding == cells, holding == 0
    word = "supported" if supported else "contradicted" if contradicted else "inconclusive"
    return f"{word} in this run only" if compares_systems and seeds < SEEDS_NEEDED else word


def judge(claim: Claim, evidence: Evidence) -> Json:
    cells = [
        known
        for by_seed in claim.cells(evidence)
        if (known := {seed: it for seed, it in by_seed.items() if not math.isnan(it.value)})
    ]
    if not cells:
        return {"cells_holding": 0, "cells": 0, "verdict": NOT_TESTED}
    means = [mean(list(cell.values())) for cell in cells]
    holding = sum(it.value > (-_ROUNDING if claim.ties_hold else _ROUNDING) for it in means)
    effect: Estimate = mean(means)
    row: Json = {"cells_holding": holding, "cells": len(cells), "effect": effect.value}
    intervals = []
    if len(effect.influence):
        intervals.append(effect.interval)
        row["low"], row["high"] = intervals[-1]
    seeds = sorted(set.intersection(*map(set, cells)))
    if len(seeds) >= SEEDS_NEEDED:
        values = [np.mean([cell[seed].value for cell in cells]) for seed in seeds]
        margin = stats.t.ppf(0.975, len(seeds) - 1) * stats.sem(values)
        intervals.append((np.mean(values) - margin, np.mean(values) + margin))
        row["seed_low"], row["seed_high"] = intervals[-1]
    word = verdict(holding, len(cells), intervals, len(seeds), claim.compares_systems)
    return row | {"seeds": len(seeds), "verdict": word}


@cache
def paper_evidence(scope: str) -> Evidence:
    """The paper's table of this name; for any other scope, its models on their own dev sets."""
    values = read_table(PAPER_RESULTS)
    own = values.drop_duplicates("experiment")["table"].unique()
    tables = [scope] if scope in set(values["table"]) else own
    design = read_json(RESOURCES / "paper-design.json")
    scores = Scores([PAPER_RESULTS], paper_view(*tables))
    return Evidence(
        scores, design["multiparallel"], design["same_script_groups"], *design["scale_pairs"][0]
    )


def _scale_view(overview: Overview, larger: str, smaller: str) -> View:
    """The two experiments on the first evaluation set that they share."""
    scopes = [
        it for it in overview.scopes for name, *_ in it.evaluations if name in (larger, smaller)
    ]
    evaluations = [evaluation for scope in scopes for evaluation in scope.evaluations]
    shared = next(
        it[1:] for it in evaluations if it[0] == larger and [smaller, *it[1:]] in evaluations
    )
    groups = {group: pairs for scope in scopes for group, pairs in scope.groups.items()}
    return View(f"{larger} vs {smaller}", "claims", [[larger, *shared], [smaller, *shared]], groups)


def _vocabulary_rows(overview: Overview, inputs: list[Path]) -> Iterator[Json]:
    audits = [path for path in inputs if path.name == "vocabulary.tsv"]
    for name, (text, margins_of) in VOCABULARY_CLAIMS.items():
        for scope in overview.scopes:
            margins = (
                margins_of(in_view(audits, replace(scope, roles={}))) if audits else pd.Series()
            )
            holding = int((margins >= 0).sum())
            # These claims are about every cell, so the worst one is the effect, and decides.
            word = "supported" if holding == len(margins) else "contradicted"
            yield {
                **{"claim": name, "section": "3.3", "text": text, "scope": scope.name},
                **{"cells_holding": holding, "cells": len(margins)},
                **(
                    {"effect": margins.min(), "verdict": word}
                    if len(margins)
                    else {"verdict": NOT_TESTED}
                ),
            }


def claim_rows(overview: Overview, inputs: list[Path]) -> Iterator[Json]:
    def evidence(view: View, *scale: str) -> Evidence:
        return Evidence(
            Scores(inputs, view), overview.multiparallel, overview.same_script_groups, *scale
        )

    everywhere = [evidence(scope) for scope in overview.scopes]
    where = {
        "any": everywhere,
        "scale": [evidence(_scale_view(overview, *pair), *pair) for pair in overview.scale_pairs],
        "multiparallel": [
            it for it in everywhere if set(it.scores.frame["setting"]) & set(overview.multiparallel)
        ],
    }
    yield from _vocabulary_rows(overview, inputs)
    for claim in CLAIMS:
        findings = {it.scores.view.name: judge(claim, it) for it in where[claim.about]}
        for scope, finding in (
            findings or {"": {"cells_holding": 0, "cells": 0, "verdict": NOT_TESTED}}
        ).items():
            paper = judge(claim, paper_evidence(scope))
            counts = {
                f"paper_{key}": paper[key] for key in ("cells_holding", "cells") if paper["cells"]
            }
            named = {
                "claim": claim.name,
                "section": claim.section,
                "text": claim.text,
                "scope": scope,
            }
            yield named | finding | counts


def judge_claims(overview: Overview, inputs: list[Path], output: Path) -> None:
    """Write claims.tsv: a row for each claim and scope."""
    write_tsv(output, COLUMNS, claim_rows(overview, inputs))
