"""How good and how large the models are, and the gap where they are equally good."""

import pandas as pd

from isomt.analyses.known import known_metrics
from isomt.analyses.likelihood import BITS
from isomt.inference.equal_quality import EqualQuality
from isomt.inference.replicates import over_models
from isomt.inference.scores import DEBIASED
from isomt.report.baselines import EXPLANATION, baseline_columns, scored_quality
from isomt.report.formats import Column, Table, column_of, label_columns
from isomt.report.results import Results
from isomt.report.views import Needs, every_variant, table
from isomt.specs import Json
from isomt.storage.columns import MAIN

_FURTHER_METRICS = (BITS, "off_target_rate", "parameters", "parameters_for_one_language")


@table(
    "quality",
    reads=["quality", "likelihood"],
    shows=every_variant,
    title="Translation quality of every model",
)
def quality(results: Results) -> Table:
    rows, keys = results.scores.frame, ["experiment", "group", "variant", "model", "pair"]
    rows = rows[rows["variant"] == rows["variant_of_model"]]  # a main model is listed once
    by_seed = rows.pivot_table("value", [*keys, "seed"], "metric", sort=False)
    by_model = by_seed.groupby(keys, sort=False)
    # A score that some seeds lack has no mean, or it would pass for that of all.
    frame = by_model.mean(skipna=False).assign(seeds=by_model.size())
    shown = []
    for metric in scored_quality(results.scores):
        shown += [column_of(metric), *baseline_columns(results.scores, metric.name)]
    shown += [column_of(known_metrics()[name]) for name in _FURTHER_METRICS]
    shown.append(Column("seeds", "seeds", "d"))
    frame = frame.reindex(columns=[column.key for column in shown]).reset_index()
    order = frame.groupby(keys[:3], sort=False).ngroup().sort_values(kind="stable").index
    caption = (
        f"Each model's quality and size, as means over seeds. {EXPLANATION} Bits per character "
        "compare across vocabularies. 'Off target' is the share of translations in another of "
        f"the group's languages; where it is blank, some seed's signature says why. "
        f"{results.evaluated_on}"
    )
    frame = frame.loc[order].rename(columns={"model": "system"}).reset_index(drop=True)
    columns = [*label_columns("experiment", "group", "variant", "system", "pair"), *shown]
    return Table(caption, columns, frame, blocks_by=("experiment", "group", "variant"))


@table(
    "equal_quality",
    ["likelihood", "geometry", "trajectory", "bits"],
    Needs.TRAJECTORY,
    title="The gap at equal quality",
)
def equal_quality(results: Results) -> Table:
    scores, equalised, rows = results.scores, EqualQuality(results), []
    for cells in scores.across_seeds(variant=MAIN):
        crossings = list(filter(None, map(equalised.crossing, cells)))
        spans = {
            f"{crossing.system} {crossing.updates[0]}-{crossing.updates[1]}"
            for crossing in crossings
        }
        row: Json = {**cells[0].place, "between": ", ".join(sorted(spans)) or "no snapshots"}
        row |= over_models([scores.gap(cell, "", BITS) for cell in cells]).as_columns("bits_gap")
        for side in ("decoder", "encoder"):
            for key, gap in {f"{side}_gap": scores.gap, f"{side}_equal": equalised.gap}.items():
                row |= over_models([gap(cell, side, DEBIASED) for cell in cells]).as_columns(key)
        rows.append(row | {"seeds": len(crossings)})
    columns = [
        *label_columns("experiment", "group", "pair"),
        Column("bits_gap", "bits/char", "+.3f"),
        Column("decoder_gap", "decoder", "+.3f"),
        Column("decoder_equal", "at equal bits", "+.3f"),
        Column("between", "between updates"),
        Column("seeds", "seeds", "d"),
    ]
    caption = (
        "bi - multi in bits per character and in the decoder's debiased IsoScore, and that gap "
        "with the better model taken back to the other's bits per character. That is interpolated "
        "between two snapshots, for the seeds that have one on each side. 95% intervals over "
        f"trained models. {results.evaluated_on}"
    )
    return Table(caption, columns, pd.DataFrame(rows))
