"""The paper's claims, judged on the committed metrics of the two mini studies.

Metrics alone do not hold the sentences' noise, so these intervals are over trained models only.
"""

from collections.abc import Iterator

import pandas as pd

from findings import DOCS
from isomt.report.claims import CLAIMS
from isomt.report.claims_table import COLUMNS, beside_the_paper
from isomt.report.evidence import Evidence
from isomt.report.results import Results, read_table
from isomt.report.verdicts import corrected, judge
from isomt.specs import Arm, Comparison, Evaluated, Json, View
from isomt.storage.columns import MAIN, POOLED
from isomt.storage.files import write_tsv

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


class Committed(Results):
    def __init__(self, study: str, scope: str, evaluated: list[Evaluated]) -> None:
        self._metrics = read_table(DOCS / study / "metrics.tsv").assign(folder="")
        of_pairs = self._metrics[self._metrics["pair"] != POOLED].groupby("group", sort=False)
        groups = {group: list(pairs.unique()) for group, pairs in of_pairs["pair"]}
        arms = Arm(["bi"], MAIN), Arm(["multi"], MAIN)
        comparisons = [Comparison(own.experiment, MAIN, own.experiment, *arms) for own in evaluated]
        super().__init__(View(scope, "claims", evaluated, groups, comparisons), [], [])

    def _rows(self, *readings: str) -> pd.DataFrame:
        return self._shown(self._metrics)

    def _weights_behind(self, rows: pd.DataFrame) -> pd.Series:
        """A model that was trained once has the same scores wherever it appears."""
        own_pair = rows["pair"].where(rows["system"] == "bi", "")
        model = [rows["experiment"], rows["group"], rows["seed"], own_pair]
        return (
            rows["value"]
            .where(rows["metric"] == "isoscore")
            .groupby(model)
            .transform("sum")
            .astype(str)
        )


def claim_rows(study: str) -> Iterator[Json]:
    for claim in CLAIMS:
        for scope, evaluated in SCOPES[study].get(claim.about, {}).items():
            scores = Committed(study, scope, evaluated).scores
            evidence = Evidence(scores, ["ted"], ["ru-uk"], _LARGE.experiment, _SMALL.experiment)
            finding = judge(claim, evidence)
            finding.pop("each_cell", None)
            yield beside_the_paper(claim, scope, finding)


def write_claims() -> None:
    for name in SCOPES:
        write_tsv(DOCS / name / "claims.tsv", COLUMNS, corrected(list(claim_rows(name))))
