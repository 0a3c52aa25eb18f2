"""What each variant does to the gap and to BLEU."""

from collections.abc import Iterator

import pandas as pd

from isomt.geometry.intervals import Score
from isomt.inference.compared import NOTHING_LEFT
from isomt.inference.comparisons import Comparison
from isomt.inference.contrasts import changes, gap
from isomt.inference.replicates import over_models, widest_interval
from isomt.inference.scores import DEBIASED, Scores
from isomt.report import panels
from isomt.report.formats import Column, Table, label_columns
from isomt.report.results import Results
from isomt.report.views import Needs, every_variant, figure, table
from isomt.specs import Json
from isomt.storage.columns import MAIN
from isomt.storage.left_out import LeftOut

_READS = ["quality", "geometry"]
_GAP, _BLEU = "debiased IsoScore, bi - multi", "BLEU, variant - main"
# Each measure's header and axis.
_MEASURES = {
    "decoder_gap": ("decoder gap", _GAP),
    "encoder_gap": ("encoder gap", _GAP),
    "bi_bleu_change": ("BLEU of bi", _BLEU),
    "multi_bleu_change": ("BLEU of multi", _BLEU),
}


def _effects(scores: Scores, comparison: Comparison) -> dict[str, list[Score]]:
    between = gap(scores, comparison)
    effects = {f"{side}_gap": between.scores(side, DEBIASED) for side in ("decoder", "encoder")}
    for system, change in changes(scores, comparison).items():
        effects[f"{system}_bleu_change"] = change.scores("", "bleu")
    return effects


def _points(scores: Scores, comparison: Comparison) -> Iterator[Json]:
    """One for each measure, which is empty where it does not apply."""
    effects = _effects(scores, comparison)
    for measure, (header, axis) in _MEASURES.items():
        point: Json = {"experiment": comparison.setting, "variant": comparison.variant}
        point |= {"series": header, "axis": axis}
        if differences := effects.get(measure):
            effect = widest_interval(differences, scores.independent)
            point |= {"effect": effect.value, "low": effect.low, "high": effect.high}
            point |= {"models": effect.models, "over": effect.over}
        elif comparison.variant == MAIN:
            point["effect"] = 0
        yield point


@table("variants", _READS, Needs.VARIANTS, shows=every_variant, title="What each variant changes")
def variants_table(results: Results) -> Table:
    rows = []
    for comparison in results.view.comparisons:
        differences = _effects(results.scores, comparison)
        effects = {
            measure: over_models(scores_of_cells)
            for measure, scores_of_cells in differences.items()
        }
        row: Json = {"experiment": comparison.setting, "variant": comparison.variant}
        for measure, effect in effects.items():
            row |= effect.as_columns(measure)
        rows.append(row | {"models": effects["decoder_gap"].models})
    frame = pd.DataFrame(rows)
    numbers = [
        Column(measure, header, "+.3f" if axis == _GAP else "+.1f")
        for measure, (header, axis) in _MEASURES.items()
        if measure in frame
    ]
    caption = (
        "Under each variant, the gap in the last layer's debiased IsoScore (bi - multi), and the "
        "change in BLEU from the main model. Means over groups, pairs and seeds, with 95% "
        f"intervals over trained models; one group with one seed gives none. {results.evaluated_on}"
    )
    columns = [*label_columns("experiment", "variant"), *numbers, Column("models", "models", "d")]
    return Table(caption, columns, frame, blocks_by=("experiment",))


@figure("variants", _READS, Needs.VARIANTS, shows=every_variant, title="The gap under each variant")
def variants_figure(results: Results) -> panels.Drawing:
    """The gap and the change in BLEU under each variant. The dotted line is the main ones'."""
    comparisons = results.view.comparisons
    data = pd.DataFrame(
        point for comparison in comparisons for point in _points(results.scores, comparison)
    )
    data = panels.titled(data, "experiment", "series")
    return panels.intervals(data, "effect", "variant", "high")


@figure(
    "sweep",
    _READS,
    Needs.SWEEP,
    shows=lambda comparison: bool(comparison.swept),
    title="The gap along each sweep",
)
def sweep(results: Results) -> panels.Drawing:
    """The gap, and the change in BLEU from the main model, along each sweep."""
    if not any(comparison.swept for comparison in results.view.comparisons):
        raise LeftOut(NOTHING_LEFT)
    data = pd.DataFrame(
        point | {"key": comparison.swept, "value": comparison.value}
        for comparison in results.view.comparisons
        if comparison.swept
        for point in _points(results.scores, comparison)
    ).dropna(subset="effect")
    data["of"] = data["axis"].map({_GAP: "gap", _BLEU: "BLEU"})
    return panels.steps(panels.titled(data, "experiment", "key", "of").drop(columns="of"))
