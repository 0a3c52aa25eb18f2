"""The paper's Figures 4, 5 and 7: a bar for a difference in each cell."""

from collections.abc import Callable
from functools import partial
from itertools import product

import pandas as pd

from isomt.geometry.intervals import Score
from isomt.inference.replicates import widest_interval
from isomt.inference.scores import Cell, Scores
from isomt.report import panels
from isomt.report.results import Results
from isomt.report.views import Added, Needs, figure
from isomt.storage.features import SIDES


def _differences(scores: Scores, series: dict[str, Callable[[Cell], Score]]) -> pd.DataFrame:
    rows = []
    for cells, (name, difference) in product(scores.across_seeds(), series.items()):
        differences = list(map(difference, cells))
        of_mean = widest_interval(differences, scores.independent)
        interval = {"low": of_mean.low, "high": of_mean.high, "over": of_mean.over}
        for cell, score in zip(cells, differences, strict=True):
            place = {key: getattr(cell, key) for key in ("setting", "group", "pair", "seed")}
            rows.append({**place, "series": name, "value": score.value, **interval})
    data = pd.DataFrame(rows).dropna(subset="value")
    group = data["group"] + ": " if data["group"].nunique() > 1 else ""
    return panels.titled(data.assign(label=group + data["pair"]), "setting")


@figure(
    "gaps",
    reads=["geometry"],
    needs=Needs.BOTH_SYSTEMS,
    added=Added.WITHOUT_LIST,
    title="The gap in each language pair",
)
def gaps(results: Results) -> panels.Drawing:
    """The last layer's plain IsoScore, bi - multi.

    To the right, the bilingual model is the more isotropic.
    """
    series: dict[str, Callable[[Cell], Score]] = {
        f"{side}: bi - multi": partial(results.scores.gap, side=side, metric="isoscore")
        for side in SIDES
    }
    return panels.bars(_differences(results.scores, series), "IsoScore, bi - multi")


@figure(
    "separation",
    reads=["geometry"],
    needs=Needs.SEVERAL_PAIRS,
    added=Added.WITHOUT_LIST,
    title="How far the languages lie apart",
)
def separation(results: Results) -> panels.Drawing:
    """One pair's plain IsoScore minus that of all pairs pooled, in the multilingual model.

    It is large where the languages lie apart.
    """
    scores = results.scores

    def on(side: str) -> Callable[[Cell], Score]:
        return lambda cell: (
            scores.get(cell, "multi", side, "isoscore")
            - scores.get(cell.pooled, "multi", side, "isoscore")
        )

    data = _differences(scores, {"encoder": on("encoder"), "decoder": on("decoder")})
    return panels.bars(data, "IsoScore of the pair - pooled")
