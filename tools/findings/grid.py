"""The paper's claims, judged on the committed metrics of the two mini studies.

Metrics alone do not hold the sentences' noise, so these intervals are over trained models only.
"""

from collections.abc import Iterator

from findings import DOCS
from isomt.inference.claims import CLAIMS
from isomt.inference.claims_table import COLUMNS, beside_the_paper
from isomt.inference.compared import placed
from isomt.inference.comparisons import Arm, Comparison, Evaluated, View
from isomt.inference.evidence import Evidence
from isomt.inference.scores import Scores
from isomt.inference.verdicts import corrected, judge
from isomt.specs import Json
from isomt.storage.columns import MAIN, POOLED
from isomt.storage.files import write_tsv
from isomt.storage.frames import read_table

_LARGE, _SMALL = (Evaluated(name, "bitext", "dev") for name in ("wmt-large", "wmt-small"))
_TED = Evaluated("ted", "multiparallel", "dev")
# For each study, the scopes of each kind of claim.
SCOPES: dict[str, dict[str, dict[str, list[Evaluated]]]] = {
    "mini": {
        "any": {
            "table2": [_LARGE, _SMALL],
            "table3": [_TED],
            "all experiments": [_LARGE, _SMALL, _TED],
        },
        "scale": {"wmt-large vs wmt-small": [_LARGE, _SMALL]},
        "multiparallel": {"table3": [_TED]},
    },
    "mini-controls": {"any": {"table_ted": [_TED]}},
}


def _committed_scores(study: str, scope: str, evaluated: list[Evaluated]) -> Scores:
    metrics = read_table(DOCS / study / "metrics.tsv")
    of_pairs = metrics[metrics["pair"] != POOLED].groupby("group", sort=False)
    groups = {group: list(pairs.unique()) for group, pairs in of_pairs["pair"]}
    arms = Arm(["bi"], MAIN), Arm(["multi"], MAIN)
    comparisons = [
        Comparison(shown.experiment, MAIN, shown.experiment, *arms) for shown in evaluated
    ]
    view = View(scope, "claims", evaluated, groups, comparisons)
    rows = placed(metrics.assign(is_final_layer=metrics["is_final_layer"] != "False"), view)
    # A model that was trained once has the same scores wherever it appears.
    pair_of_bi = rows["pair"].where(rows["system"] == "bi", "")
    model = [rows["experiment"], rows["group"], rows["seed"], pair_of_bi]
    sums = rows["value"].where(rows["metric"] == "isoscore").groupby(model).transform("sum")
    return Scores.without_noise(rows.assign(weights=sums.astype(str)), view)


def claim_rows(study: str) -> Iterator[Json]:
    for claim in CLAIMS:
        for scope, evaluated in SCOPES[study].get(claim.about, {}).items():
            scores = _committed_scores(study, scope, evaluated)
            evidence = Evidence(scores, ["ted"], ["ru-uk"], _LARGE.experiment, _SMALL.experiment)
            verdict = judge(claim, evidence)
            verdict.pop("each_cell", None)
            yield beside_the_paper(claim, scope, verdict)


def write_claims() -> None:
    for name in SCOPES:
        write_tsv(DOCS / name / "claims.tsv", COLUMNS, corrected(list(claim_rows(name))))
