"""What a view loses with a diverged model: every comparison of that group and seed that needs it.

Its healthy partners go too, since a mean of one system over more seeds than the other would no
longer be a paired comparison. Their scores are still in metrics.tsv.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from isomt.inference.comparisons import View
from isomt.storage.columns import MAIN
from isomt.storage.left_out import model_of, reason_in

_COHORT = ["experiment", "variant", "group", "seed"]


@dataclass(frozen=True)
class Omissions:
    cohorts: frozenset[tuple[str, ...]]  # by the columns of _COHORT, with the comparison's variant

    @classmethod
    def of(cls, view: View, files: Iterable[Path]) -> "Omissions":
        cohorts = set()
        for reason in filter(None, map(reason_in, files)):
            experiment, group, variant, _, seed = model_of(reason).split("/")
            cohorts |= {
                (experiment, comparison.variant, group, seed.removeprefix("seed"))
                for comparison in view.comparisons
                if comparison.experiment == experiment
                # Every variant is also set against the main models.
                and variant in (MAIN, comparison.variant)
            }
        return cls(frozenset(cohorts))

    def from_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Of rows that have been placed in their comparisons."""
        if not self.cohorts:
            return rows
        return rows[~pd.MultiIndex.from_frame(rows[_COHORT]).isin(self.cohorts)].reset_index(
            drop=True
        )

    def from_view(self, view: View, rows_left: pd.DataFrame) -> View:
        """Without the comparisons, and then the experiments, that have lost all their rows."""
        left = set(zip(rows_left["experiment"], rows_left["variant"], strict=True))
        emptied = {cohort[:2] for cohort in self.cohorts} - left
        comparisons = [
            comparison
            for comparison in view.comparisons
            if (comparison.experiment, comparison.variant) not in emptied
        ]
        experiments = {comparison.experiment for comparison in comparisons}
        return replace(
            view,
            comparisons=comparisons,
            evaluated=[shown for shown in view.evaluated if shown.experiment in experiments],
            setups=[setup for setup in view.setups if setup.experiment in experiments],
        )
