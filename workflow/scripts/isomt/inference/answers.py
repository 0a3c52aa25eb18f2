"""Judging a file's contrasts over seeds. docs/questions.md states the rules."""

import pandas as pd

from isomt.analyses.known import known_metrics
from isomt.errors import IsomtError, unknown
from isomt.geometry.intervals import Estimate
from isomt.inference.questions import Contrast, Questions, Term
from isomt.inference.replicates import over_seeds
from isomt.inference.seed_scores import BySeed, NotMeasured, SeedScores
from isomt.inference.verdicts import surviving_correction
from isomt.specs import Json

NOT_MEASURED = "not measured"
SEED = "seed"  # before its number, in a column's name
_COLUMNS = (
    *("question", "contrast", "label", "metric", "effect", "effect_low", "effect_high", "p_value"),
    *("seeds", "expected", "answer", "survives_correction", "note"),
)


def _difference(first: BySeed, second: BySeed, names_both_metrics: bool) -> BySeed:
    if first.averaged and second.averaged and first.averaged != second.averaged:
        ours, theirs = (" and ".join(sorted(term.averaged)) for term in (first, second))
        raise IsomtError(f"`of` has {ours}, but `minus` has {theirs}. Choose a `pair`.")
    if first.metric != second.metric and not names_both_metrics:
        raise IsomtError(
            f"`of` is {first.metric}, but `minus` is {second.metric}. "
            "If you mean that, write `metric` in both."
        )
    values = first.for_subtracting - second.for_subtracting
    by_seed = values if isinstance(values, pd.Series) else pd.Series({"": values})
    return BySeed(by_seed, first.metric, first.averaged)


def _measured(contrast: Contrast, scores: SeedScores, earlier: dict[str, BySeed]) -> BySeed:
    def of_term(term: Term) -> BySeed:
        if not term.contrast:
            return scores.by_seed(term.within(contrast.where))
        if term.contrast not in earlier:
            raise NotMeasured(f"{term.contrast} is not measured")
        return earlier[term.contrast]

    measured = of_term(contrast.of)
    if minus := contrast.minus:
        measured = _difference(measured, of_term(minus), bool(contrast.of.metric and minus.metric))
    if measured.values.isna().all():
        raise NotMeasured("no seed has its scores for every pair of the group")
    return measured


def _answer(effect: Estimate, negligible: float) -> str:
    is_small = effect.has_interval and max(map(abs, effect.interval)) < negligible
    if effect.excludes_zero:
        side = "above" if effect.value > 0 else "below"
        return f"{side}, but negligible" if is_small else side
    return "negligible" if is_small else "unsettled"


def _judged(contrast: Contrast, measured: BySeed, margins: dict[str, float]) -> Json:
    values, margin = measured.values.dropna(), margins.get(measured.metric, 0)
    if contrast.expect == "negligible" and not margin:
        raise IsomtError(
            f"say how small is negligible, with `negligible: {{{measured.metric}: N}}`."
        )
    effect = over_seeds(values)
    row = {"metric": measured.metric, **effect.as_columns("effect"), "seeds": len(values)}
    if contrast.minus is not None:
        row |= {"p_value": effect.p_value, "answer": _answer(effect, margin)}
    if len(lacking := measured.values.index.difference(values.index)):
        row["note"] = f"left out, for lack of some scores: seed {', '.join(lacking)}"
    return row | {f"{SEED}{seed}": value for seed, value in values.items() if seed}


def answers(questions: Questions, scores: SeedScores) -> pd.DataFrame:
    """A row for each contrast, which ends with a column for each seed."""
    for metric in questions.negligible.keys() - (metrics := {*known_metrics(), *scores.metrics}):
        raise IsomtError(f"Under `negligible`: {unknown('metric', metric, metrics)}")
    rows: list[Json] = []
    earlier: dict[str, BySeed] = {}
    for question, name, contrast in questions.contrasts():
        row: Json = {"question": question.ask, "contrast": name, "label": contrast.label or name}
        try:
            earlier[name] = _measured(contrast, scores, earlier)
            judged = _judged(contrast, earlier[name], questions.negligible)
        except NotMeasured as reason:
            judged = {"answer": NOT_MEASURED, "note": str(reason)}
        except IsomtError as fault:
            raise IsomtError(f"In the contrast {name}: {fault}") from None
        rows.append(row | {"expected": contrast.expect} | judged)
    tested = [row for row in rows if row["expected"] and pd.notna(row.get("p_value"))]
    for row, survives in zip(tested, surviving_correction(tested), strict=True):
        if row["answer"].startswith(("above", "below")):
            row["survives_correction"] = survives
    frame = pd.DataFrame(rows)
    seeds = sorted(set(frame) - set(_COLUMNS), key=lambda column: int(column.removeprefix(SEED)))
    return frame.reindex(columns=[*_COLUMNS, *seeds]).astype({"seeds": "Int64"})
