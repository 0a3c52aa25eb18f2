"""What can be scored without a model, and the models that do no better."""

from isomt.inference.scores import Scores
from isomt.quality.metrics import BASELINES, quality_metrics
from isomt.report.formats import Column, column_of
from isomt.report.labels import labelled
from isomt.specs import Metric

_MOST_NAMED = 3
EXPLANATION = (
    "'copy' is the score of the source itself, and 'lookup' that of the nearest training "
    "sentence's translation."
)


def baseline_columns(scores: Scores, metric: str) -> list[Column]:
    """To stand after that metric's column. An imported model has no lookup."""
    baselines = quality_metrics()[metric].baselines if metric in quality_metrics() else []
    return [column_of(baseline) for baseline in baselines if scores.has(baseline.name)]


def scored_quality(scores: Scores) -> list[Metric]:
    return [metric for metric in quality_metrics().values() if scores.has(metric.name)]


def unbeaten_baselines(scores: Scores) -> str:
    """Words for the models whose BLEU on some pair is no higher than a baseline's, if any."""
    if not scores.has("bleu"):
        return ""
    keys = ["setting", "group", "model", "pair", "seed", "weights"]
    bleu = scores.frame.pivot_table("value", keys, "metric", sort=False)
    baselines = bleu[[column.key for column in baseline_columns(scores, "bleu")]]
    bleu = bleu.assign(best=baselines.max(axis=1), way=baselines.fillna(-1).idxmax(axis=1))
    beaten = bleu[bleu["bleu"] <= bleu["best"]].reset_index()
    if beaten.empty:
        return ""
    worst = beaten.loc[(beaten["bleu"] - beaten["best"]).nsmallest(_MOST_NAMED).index]
    examples = "; ".join(
        f"{row.model} on {row.pair} in {labelled(row.setting, scores.view.labels)} has BLEU "
        f"{row.bleu:.1f}, where {BASELINES[row.way.removeprefix('bleu_')]} has {row.best:.1f}"
        for row in worst.itertuples()
    )
    count, total = beaten["weights"].nunique(), scores.frame["weights"].nunique()
    return (
        f"{count} of {total} models {'translates' if count == 1 else 'translate'} no better than "
        "a baseline that learns nothing, so what follows may not hold for models that translate. "
        f"{'At worst, ' if len(beaten) > _MOST_NAMED else 'Here '}{examples}."
    )
