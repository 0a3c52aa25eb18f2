"""The paper's Figures 4, 5 and 7: a bar for a difference in each cell."""

from collections.abc import Callable

import pandas as pd

from isomt.geometry.intervals import Estimate
from isomt.report import panels
from isomt.report.results import Results
from isomt.report.scores import Cell, Scores
from isomt.report.views import Added, Needs, figure


def _differences(scores: Scores, series: dict[str, Callable[[Cell], Estimate]]) -> pd.DataFrame:
    rows = []
    for cell in (cell for cells in scores.runs() for cell in cells):
        place = {"setting": cell.setting, "group": cell.group, "pair": cell.pair, "seed": cell.seed}
        for name, difference in series.items():
            rows.append({**place, "series": name, "value": difference(cell).value})
    data = pd.DataFrame(rows).dropna(subset="value")
    return panels.titled(data.assign(label=data["group"] + ": " + data["pair"]), "setting")


@figure("gaps", reads=["geometry"], needs=Needs.BOTH_SYSTEMS, added=Added.WITHOUT_LIST)
def gaps(results: Results) -> panels.Drawing:
    """The IsoScore that the multilingual encoder gains, and that its decoder loses."""
    scores = results.scores
    series: dict[str, Callable[[Cell], Estimate]] = {
        "encoder: multi - bi": lambda cell: scores.gap(cell, "encoder", "isoscore") * -1,
        "decoder: bi - multi": lambda cell: scores.gap(cell, "decoder", "isoscore"),
    }
    return panels.bars(_differences(scores, series), "difference in IsoScore")


@figure("separation", reads=["geometry"], needs=Needs.SEVERAL_PAIRS, added=Added.WITHOUT_LIST)
def separation(results: Results) -> panels.Drawing:
    """One pair's IsoScore minus that of all pairs pooled, in the multilingual model.

    It is large where the languages lie apart.
    """
    scores = results.scores

    def on(side: str) -> Callable[[Cell], Estimate]:
        return lambda cell: (
            scores.get(cell, "multi", side, "isoscore")
            - scores.get(cell.pooled, "multi", side, "isoscore")
        )

    data = _differences(scores, {"encoder": on("encoder"), "decoder": on("decoder")})
    return panels.bars(data, "IsoScore of the pair - pooled")
