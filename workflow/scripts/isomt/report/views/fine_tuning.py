"""The model that training started from, beside what it became."""

import pandas as pd

from isomt.analyses.known import known_metrics
from isomt.inference.scores import DEBIASED, SERIES_KEYS
from isomt.inference.ways import FIRST_VIEW
from isomt.report import panels
from isomt.report.formats import Column, Table, column_of, label_columns
from isomt.report.results import Results
from isomt.report.views import Needs, figure, table
from isomt.storage.columns import POOLED

_KEYS = ["experiment", "group", "pair", "system"]


def _of_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """Each pair's, with `start`, `bi` or `multi` as their system."""
    return rows[rows["pair"] != POOLED].assign(system=rows["model"])


@table(
    "fine_tuning",
    reads=["quality", "geometry"],
    needs=Needs.STARTING_MODEL,
    title="Scores before and after fine-tuning",
)
def fine_tuning_table(results: Results) -> Table:
    rows = _of_pairs(results.scores.final).query(f"metric in ('bleu', 'chrf', {DEBIASED!r})")
    rows = rows.assign(score=rows["side"].mask(rows["side"] == "", rows["metric"]))
    frame = pd.DataFrame(
        dict(zip(_KEYS, key, strict=True))
        | dict(of_model.groupby("score")["value"].mean(skipna=False))
        for _, of_pair in rows.groupby(_KEYS[:-1], sort=False)
        for key, of_model in of_pair.groupby(_KEYS, sort=False)
    )
    columns = [
        *label_columns(*_KEYS),
        *(column_of(known_metrics()[name]) for name in ("bleu", "chrf")),
        *(Column(side, side, ".3f") for side in ("encoder", "decoder") if side in frame),
    ]
    caption = (
        "The starting model, and the models that were fine-tuned from it, as means over seeds. The "
        f"last columns give the debiased IsoScore of each side's last layer. {results.evaluated_on}"
    )
    return Table(caption, columns, frame, blocks_by=tuple(_KEYS[:-1]))


@figure(
    "fine_tuning",
    reads=["geometry"],
    needs=Needs.STARTING_MODEL,
    title="What fine-tuning changed, by layer",
)
def fine_tuning_figure(results: Results) -> panels.Drawing:
    """Debiased IsoScore at each layer, before fine-tuning (start) and after it (bi and multi).

    Special and prompt tokens are left out. The curves are before any final norm.
    """
    ways = (results.scores.curves(metric).assign(way=way) for metric, way in FIRST_VIEW.items())
    rows = _of_pairs(pd.concat(ways)).sort_values("side", ascending=False, kind="stable")
    data = rows[[*SERIES_KEYS, "way", "layer", "norm", "value"]]
    data = panels.titled(data, "setting", "group", "side", "way")
    return panels.lines(data, "layer", ("layer (0: embeddings)", "debiased IsoScore"), columns=2)
