"""Whether language explains a low pooled score."""

import numpy as np
import pandas as pd

from isomt.inference.scores import DEBIASED
from isomt.report import panels
from isomt.report.formats import Column, Table, label_columns
from isomt.report.results import Results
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
    "length_r2": "length, pooled",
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


@table(
    "explanation",
    reads=["geometry"],
    needs=Needs.SEVERAL_PAIRS,
    title="Does language identity explain the pooled score?",
)
def explanation_table(results: Results) -> Table:
    final = results.scores.final.query("system == 'multi'")
    rows = []
    for (setting, group, side), scores in final.groupby(["setting", "group", "side"], sort=False):
        pooled = scores[scores["pair"] == POOLED].groupby("metric")["value"].mean(skipna=False)
        of_pairs = scores[(scores["pair"] != POOLED) & (scores["metric"] == DEBIASED)]
        single = of_pairs["value"].mean(skipna=False)
        if len(pooled):
            place = {"experiment": setting, "group": group, "side": side, "per_pair": single}
            by_pair = scores[(scores["pair"] != POOLED) & (scores["metric"] == "length_r2")]
            shares = by_pair.groupby("pair", sort=False)["value"].mean().items()
            each = {"length_r2_by_pair": ", ".join(f"{pair} {share:.2f}" for pair, share in shares)}
            rows.append(place | {metric: pooled[metric] for metric in _HEADERS} | each)
    headers = {"per_pair": "per pair", **_HEADERS}
    numbers = [Column(key, header, ".3f") for key, header in headers.items()]
    numbers.append(Column("length_r2_by_pair", "length, by pair"))
    caption = (
        "Does language explain a low pooled score? The last layer's debiased IsoScore "
        "per pair, pooled, with each language centred, without tag and EOS, and (plain) "
        "without the top 3 directions; then the share of variance between languages, a held-out "
        "probe's accuracy, the overlap of the languages' subspaces, and the share of the first "
        f"component that length explains. {results.evaluated_on}"
    )
    labels = label_columns("experiment", "group", "side")
    return Table(caption, [*labels, *numbers], pd.DataFrame(rows))


@figure(
    "explanation",
    reads=["geometry"],
    needs=Needs.SEVERAL_PAIRS,
    title="Language and length, layer by layer",
)
def explanation_figure(results: Results) -> panels.Drawing:
    """The multilingual model's pooled states by layer.

    Their debiased IsoScore with one suspected cause removed at a time, and how plainly they show
    language and length.
    """
    measures = _ISOSCORES | _SHARES
    pooled = results.scores.frame.query(f"pair == {POOLED!r}")
    shown = (metric for metric in measures if metric in set(pooled["metric"]))
    data = pd.concat(results.scores.by_layer(metric).assign(metric=metric) for metric in shown)
    data = data[data["pair"] == POOLED].sort_index()
    data["measure"] = data["metric"].map(measures)
    data["axis"] = data["side"] + np.where(data["metric"].isin(_SHARES), " shares", " IsoScore")
    place = data.groupby(["setting", "group", "side"], sort=False).ngroup()
    data = data.iloc[np.lexsort((data["metric"].map(list(measures).index), place))]
    data = panels.titled(data, "setting", "group", "axis")
    data["unit"] = np.where(data["metric"].isin(_SHARES), "share", "IsoScore")
    return panels.lines(data, "layer", ("layer", "unit"), "measure", "measure", columns=4)
