"""The paper's published values, in the shape of ours."""

from functools import cache

import pandas as pd

from isomt.installation import RESOURCES
from isomt.report.results import Results, read_table
from isomt.specs import Arm, Comparison, Evaluated, View
from isomt.storage.columns import MAIN, POOLED

PAPER_RESULTS = RESOURCES / "paper-results.tsv"
PAPER_SIZES = RESOURCES / "paper-sizes.tsv"
PAPER_DESIGN = RESOURCES / "paper-design.json"


@cache
def published_values() -> pd.DataFrame:
    unsaid = {"variant": MAIN, "seed": "1", "split": "dev", "is_final_layer": "True"}
    values = read_table(PAPER_RESULTS).assign(**unsaid)
    own_pair = values["pair"].where(values["system"] == "bi", "")
    # No such folder exists. Its name tells the models apart.
    return values.assign(folder=values["experiment"] + " " + values["group"] + " " + own_pair)


class PaperResults(Results):
    def __init__(self, *tables: str) -> None:
        values = published_values()[published_values()["table"].isin(tables)]
        sets = values[["experiment", "dev", "split"]].drop_duplicates()
        by_group = values[values["pair"] != POOLED].groupby("group", sort=False)["pair"]
        view = View(
            name="+".join(tables),
            kind="scores",
            evaluated=[Evaluated(*row) for row in sets.itertuples(index=False)],
            groups={group: list(pairs.unique()) for group, pairs in by_group},
            comparisons=[
                Comparison(name, MAIN, name, Arm(["bi"], MAIN), Arm(["multi"], MAIN))
                for name in values["experiment"].unique()
            ],
            metrics=list(values["metric"].unique()),
        )
        super().__init__(view, reads=[], files=[])

    def _rows(self, *readings: str) -> pd.DataFrame:
        return self._shown(published_values())
