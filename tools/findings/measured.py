"""The committed scores, looked up as one value for each seed."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from findings import DOCS
from findings.collect import MODEL
from isomt.analyses.likelihood import BITS
from isomt.storage.columns import MAIN, POOLED

MAIN_GROUP, SECOND_GROUP = "ru-zh", "de-uk"


class NotRun(LookupError):
    """No committed run has this score, so its question is open."""


@cache
def committed(name: str) -> pd.DataFrame:
    if not (path := DOCS / "gap" / f"{name}.tsv").exists():
        raise NotRun(name)
    return pd.read_csv(path, sep="\t")


def _by_seed(rows: pd.DataFrame, score: str, pair: str | None) -> pd.Series:
    """A seed that lacks the score for one of its pairs is left out, as the tables' counts show."""
    chosen = rows[rows["pair"] == pair] if pair else rows[rows["pair"] != POOLED]
    if score not in chosen or chosen[score].isna().all():
        raise NotRun(score)
    return chosen.groupby("seed")[score].mean(skipna=False).dropna()


@dataclass(frozen=True)
class Models:
    system: str
    variant: str = MAIN
    group: str = MAIN_GROUP

    def rows(self, table: str = "scores") -> pd.DataFrame:
        rows = committed(table)
        return rows[(rows[list(vars(self))] == pd.Series(vars(self))).all(axis=1)]

    def __call__(self, score: str = "decoder", pair: str | None = None) -> pd.Series:
        """For one pair, or as a mean over the group's."""
        return _by_seed(self.rows(), score, pair)

    def after(self, change: str, score: str, pair: str | None = None) -> pd.Series:
        """Under an intervention."""
        rows = self.rows("interventions")
        return _by_seed(rows[rows["change"] == change], score, pair)


def gap(score: str = "decoder", group: str = MAIN_GROUP) -> pd.Series:
    return Models("bi", group=group)(score) - Models("multi", group=group)(score)


def gap_at_snapshot(multi: Models, updates: int | None = None) -> pd.Series:
    """By default the last, when both systems have seen each sentence equally often."""

    def score(models: Models) -> pd.Series:
        rows = models.rows("snapshots")
        wanted = updates or rows.groupby(MODEL)["updates"].transform("max")
        return _by_seed(rows[rows["updates"] == wanted], "decoder", None)

    return score(Models("bi", group=multi.group)) - score(multi)


def _score_on_reaching(bits: float, model: pd.Series, side: str) -> float:
    """Between the two snapshots around the first crossing, as in docs/method.md; or NaN."""
    snapshots = committed("snapshots")
    of_model = snapshots[(snapshots[MODEL] == model[MODEL]).all(axis=1)].sort_values("updates")
    if of_model.empty or (after := int(np.argmax(of_model[BITS] <= bits))) == 0:
        return np.nan
    around = of_model.iloc[[after, after - 1]]
    return float(np.interp(bits, around[BITS], around[side]))


def cells_at_equal_quality(other: Models, side: str = "decoder") -> pd.DataFrame:
    """`bi` minus the other by seed and pair, with the better taken back to the worse's quality."""
    if other.rows().empty:
        raise NotRun(other)
    bi = Models("bi", group=other.group).rows()
    rows, cells = pd.concat([bi, other.rows()]), {}
    for cell, both in rows[rows["pair"] != POOLED].groupby(["seed", "pair"]):
        better, worse = (model for _, model in both.sort_values(BITS).iterrows())
        ahead = _score_on_reaching(worse[BITS], better, side) - worse[side]
        cells[cell] = ahead if better.name in bi.index else -ahead
    return pd.Series(cells).unstack()


def gap_at_equal_quality(
    other: Models, pair: str | None = None, side: str = "decoder"
) -> pd.Series:
    """Only for the seeds that have it for every pair."""
    cells = cells_at_equal_quality(other, side)
    return (cells[[pair]] if pair else cells).dropna().mean(axis=1)
