"""Whether language explains a low pooled score."""

import numpy as np
import pandas as pd

from isomt.report import panels
from isomt.report.formats import Column, Table, label_columns
from isomt.report.results import Results
from isomt.report.scores import DEBIASED, SERIES_KEYS
from isomt.report.views import Needs, figure, table
from isomt.storage.columns import POOLED

_HEADERS = {
    DEBIASED: "pooled",
    "isoscore_centred": "centred",
    "isoscore_content": "no tag, EOS",
    "isoscore_without_top": "no top 3",
    "between_language_share": "between",
    "probe_accuracy": "probe",
    "subspace_overlap": "overlap",
    "length_r2": "length",
}
_ISOSCORES = {
    DEBIASED: "pooled",
    "isoscore_centred": "each language centred",
    "isoscore_content": "without tag and EOS",
    "isoscore_without_top": "without top 3 directions",
}
_SHARES = {
    "between_language_share": "variance between languages",
    "probe_accuracy": "probe accuracy",
    "subspace_overlap": "subspace overlap",
    "length_r2": "first component from length",
}


@table("explanation", reads=["geometry"], needs=Needs.SEVERAL_PAIRS)
def explanation_table(results: Results) -> Table:
    final = results.scores.final.query("system == 'multi'")
    rows = []
    for (setting, group, side), scores in final.groupby(["setting", "group", "side"], sort=False):
        pooled = scores[scores["pair"] == POOLED].groupby("metric")["value"].mean()
        single = scores[(scores["pair"] != POOLED) & (scores["metric"] == DEBIASED)]["value"].mean()
        if len(pooled):
            place = {"experiment": setting, "group": group, "side": side, "per_pair": single}
            rows.append(place | {metric: pooled[metric] for metric in _HEADERS})
    headers = {"per_pair": "per pair", **_HEADERS}
    numbers = [Column(key, header, ".3f") for key, header in headers.items()]
    caption = (
        "Does language explain a low pooled score? The last layer's IsoScore "
        "per pair, pooled, with each language centred, without tag and EOS, and (not debiased) "
        "without the top 3 directions; then the share of variance between languages, a held-out "
        "probe's accuracy, the overlap of the languages' subspaces, and the share of the first "
        f"component that length explains. {results.evaluated_on}"
    )
    labels = label_columns("experiment", "group", "side")
    return Table(caption, [*labels, *numbers], pd.DataFrame(rows))


@figure("explanation", reads=["geometry"], needs=Needs.SEVERAL_PAIRS)
def explanation_figure(results: Results) -> panels.Drawing:
    """The multilingual model's pooled states by layer.

    Their IsoScore with one suspected cause removed at a time, and how plainly they show language
    and length.
    """
    measures = _ISOSCORES | _SHARES
    pooled = results.scores.frame.query(f"pair == {POOLED!r}")
    data = pooled.loc[pooled["metric"].isin(measures), [*SERIES_KEYS, "layer", "metric", "value"]]
    data["measure"] = data["metric"].map(measures)
    data["axis"] = data["side"] + np.where(data["metric"].isin(_SHARES), " shares", " IsoScore")
    place = data.groupby(["setting", "group", "side"], sort=False).ngroup()
    data = data.iloc[np.lexsort((data["metric"].map(list(measures).index), place))]
    data = panels.titled(data, "setting", "group", "axis")
    return panels.lines(data, "layer", ("layer", ""), colour="measure", dash=None, columns=4)
