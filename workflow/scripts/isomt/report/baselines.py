"""What can be scored without a model, and the models that do no better."""

import pandas as pd

from isomt.inference.scores import Scores
from isomt.quality.metrics import BASELINES, quality_metrics
from isomt.report.formats import Column, column_of, span
from isomt.report.labels import labelled
from isomt.specs import Metric

_MOST_NAMED = 3
_BASELINE = "a baseline that only copies or looks up sentences"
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


def _bleu_beside_baselines(scores: Scores) -> pd.DataFrame:
    """For each model and pair, with its `best` baseline's score and that `way`."""
    keys = ["setting", "group", "model", "pair", "seed", "weights"]
    bleu = scores.frame.pivot_table("value", keys, "metric", sort=False)
    baselines = bleu[[column.key for column in baseline_columns(scores, "bleu")]]
    best, way = baselines.max(axis=1), baselines.fillna(-1).idxmax(axis=1)
    return bleu.assign(best=best, way=way).dropna(subset="bleu").reset_index()


def quality_in_brief(scores: Scores) -> str:
    """For the report's first screen."""
    if not scores.has("bleu"):
        return "No translations were made, so their quality is unknown."
    rows = _bleu_beside_baselines(scores)
    bleu, baseline = span(rows["bleu"], ".1f"), span(rows["best"], ".1f")
    if not (beaten := rows.loc[rows["bleu"] <= rows["best"], "weights"].nunique()):
        return f"The models score {bleu} BLEU, where {_BASELINE} scores {baseline}."
    total = rows["weights"].nunique()
    return (
        f"{'The models translate' if 2 * beaten > total else 'Some models translate'} badly: BLEU "
        f"is {bleu}, and {beaten} of {total} do no better than {_BASELINE}. The "
        "result may not hold for models that translate well."
    )


def unbeaten_baselines(scores: Scores) -> str:
    """Words for the models whose BLEU on some pair is no higher than a baseline's, if any."""
    if not scores.has("bleu"):
        return ""
    bleu = _bleu_beside_baselines(scores)
    beaten = bleu[bleu["bleu"] <= bleu["best"]]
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
        "a baseline that learns nothing, so the results may not hold for models that translate. "
        f"{'At worst, ' if len(beaten) > _MOST_NAMED else 'Here '}{examples}."
    )
