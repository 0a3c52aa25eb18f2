"""One function a kind of table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from isomt.features import SIDES
from isomt.files import read_json, write_text
from isomt.geometry.intervals import Estimate, mean
from isomt.metrics import POOLED
from isomt.report.formats import Column, Table, as_latex, as_markdown, as_tsv
from isomt.report.scores import RESOURCES, Cell, Scores, read_table
from isomt.specs import Json, View

DEBIASED = "isoscore_debiased"
_HEADERS = {
    "bleu": "BLEU",
    "chrf": "chrF",
    "isoscore": "iso",
    "id": "ID",
    DEBIASED: "deb",
    "isoscore_matched": "iso@N",
    "id_matched": "ID@N",
}
_EXPLANATIONS = {
    DEBIASED: "pooled",
    "isoscore_centred": "centred",
    "isoscore_content": "no tag, EOS",
    "isoscore_without_top": "no top 3",
    "between_language_share": "between",
    "probe_accuracy": "probe",
    "subspace_overlap": "overlap",
    "length_r2": "length",
}


def _labels(*keys: str) -> list[Column]:
    return [Column(key, key) for key in keys]


def _place(cell: Cell) -> Json:
    return {"experiment": cell.setting, "group": cell.group, "pair": cell.pair}


def _with_interval(key: str, estimates: list[Estimate]) -> Json:
    estimate = mean(estimates)
    low, high = estimate.interval
    return {key: estimate.value, f"{key}_low": low, f"{key}_high": high}


def _seed_spread(values: list[float]) -> Json:
    return {"seeds": len(values), "seed_sd": np.std(values, ddof=1) if len(values) > 1 else np.nan}


def evaluated_on(view: View) -> str:
    sets = dict.fromkeys(f"{dev} ({split})" for _, dev, split in view.evaluations)
    return f"Evaluated on {', '.join(sets)}."


def scores_table(view: View, inputs: list[Path]) -> Table:
    """The paper's Tables 2 to 4."""
    scores = Scores(inputs, view)
    quality = [metric for metric in view.metrics if metric in ("bleu", "chrf")]
    shown = {Column(metric, _HEADERS[metric], ".1f"): ("", metric) for metric in quality} | {
        Column(f"{metric}_{side}", f"{_HEADERS[metric]}-{side[:3]}", ".3f"): (side, metric)
        for side in SIDES
        for metric in view.metrics
        if metric not in quality
    }
    rows: list[Json] = []
    bold = set()
    for cells in scores.runs(pooled=True):
        found = []
        for system in ("multi", "bi"):
            values = {
                column.key: mean([scores.get(cell, system, *score) for cell in cells]).value
                for column, score in shown.items()
            }
            if not np.isnan(list(values.values())).all():
                found.append({**_place(cells[0]), "system": system, **values, "seeds": len(cells)})
        for column in shown if len(found) == 2 else []:
            first, second = (float(format(row[column.key], str(column.format))) for row in found)
            if first > second or second > first:  # as printed, so that a tie looks like one
                bold.add((len(rows) + (second > first), column.key))
        rows += found
    caption = (
        "Translation quality, IsoScore (iso) and intrinsic dimension (ID) of the last encoder and "
        f"decoder layer. The higher of bi and multi is bold; '{POOLED}' pools the pairs. "
        f"{evaluated_on(view)}"
    )
    if any(row["seeds"] > 1 for row in rows):
        caption += " Means over seeds."
    columns = [*_labels("experiment", "group", "pair", "system"), *shown]
    return Table(caption, columns, pd.DataFrame(rows), bold)


def estimators_table(view: View, inputs: list[Path]) -> Table:
    metrics = ["isoscore", "isoscore_matched", DEBIASED, "id", "id_matched"]
    caption = (
        "IsoScore and ID of the last layer: as the paper computes them, at a matched number of "
        f"sentences (@N, the smallest evaluation set's), and debiased (deb). {evaluated_on(view)}"
    )
    return replace(scores_table(replace(view, metrics=metrics), inputs), caption=caption)


def sizes_table(view: View, inputs: list[Path]) -> Table:
    """The paper's Table 1."""
    records = [read_json(path) for path in inputs]
    evaluated = {(it["corpus"], it["pair"]): it["pairs"] for it in records if "corpus" in it}
    corpus_of = {experiment: dev for experiment, dev, _ in view.evaluations}
    keys = ["experiment", "group", "pair"]
    rows = [
        {key: it[key] for key in (*keys, "filtered")}
        | {"train": it["pairs"], "dev": evaluated[corpus_of[it["experiment"]], it["pair"]]}
        for it in records
        if "experiment" in it
    ]
    paper = read_table(RESOURCES / "paper-sizes.tsv").astype({"train": "Int64", "dev": "Int64"})
    frame = pd.DataFrame(rows).merge(paper, "left", keys, suffixes=("", "_paper"))
    counts = ["filtered", "train", "dev"]
    if frame["train_paper"].notna().any():
        counts = ["filtered", "train", "train_paper", "dev", "dev_paper"]
    columns = [Column(key, key.replace("_paper", " (paper)"), ",") for key in counts]
    caption = "Sentence pairs after filtering, in training (bi and multi alike), and in evaluation."
    return Table(caption, [*_labels(*keys), *columns], frame)


def intervals_table(view: View, inputs: list[Path]) -> Table:
    scores, rows = Scores(inputs, view), []
    for cells in scores.runs(pooled=True):
        for side, metric in [*((side, DEBIASED) for side in SIDES), ("", "bleu")]:
            row = {**_place(cells[0]), "score": side or "BLEU"}
            for system in ("bi", "multi"):
                estimates = [scores.get(cell, system, side, metric) for cell in cells]
                row |= _with_interval(system, estimates)
                row[f"{system}_seed_sd"] = _seed_spread([it.value for it in estimates])["seed_sd"]
            gaps = [scores.gap(cell, side, metric) for cell in cells]
            row |= _with_interval("gap", gaps) | _seed_spread([gap.value for gap in gaps])
            tests = [scores.get(cell, "bi", side, "bleu_p_value").value for cell in cells]
            if not np.isnan(row["multi"]):
                rows.append(row | {"p_value": np.max(tests)})
    columns = [
        *_labels("experiment", "group", "pair", "score"),
        *(Column(system, system, ".3f") for system in ("bi", "multi")),
        Column("gap", "bi - multi", "+.3f"),
        Column("seed_sd", "seed SD", ".3f"),
        Column("p_value", "p", ".3f"),
    ]
    caption = (
        "Debiased IsoScore of the last layer, with 95% intervals over sentences. The difference is "
        "paired, and its spread over seeds (blank with one) is not part of the interval. For BLEU, "
        f"p is sacrebleu's paired bootstrap, the largest over seeds. {evaluated_on(view)}"
    )
    return Table(caption, columns, pd.DataFrame(rows))


def explanation_table(view: View, inputs: list[Path]) -> Table:
    final = Scores(inputs, view).final.query("system == 'multi' and side != ''")
    rows = []
    for (setting, group, side), scores in final.groupby(["setting", "group", "side"], sort=False):
        pooled = scores[scores["pair"] == POOLED].groupby("metric")["value"].mean()
        single = scores[(scores["pair"] != POOLED) & (scores["metric"] == DEBIASED)]["value"].mean()
        if len(pooled):
            place = {"experiment": setting, "group": group, "side": side, "per_pair": single}
            rows.append(place | {metric: pooled[metric] for metric in _EXPLANATIONS})
    numbers = [
        Column(key, header, ".3f")
        for key, header in {"per_pair": "per pair", **_EXPLANATIONS}.items()
    ]
    caption = (
        "Does language explain a low pooled score? The last layer's IsoScore "
        "per pair, pooled, with each language centred, without tag and EOS, and (not debiased) "
        "without the top 3 directions; then the share of variance between languages, a held-out "
        "probe's accuracy, the overlap of the languages' subspaces, and the share of the first "
        f"component that length explains. {evaluated_on(view)}"
    )
    return Table(caption, [*_labels("experiment", "group", "side"), *numbers], pd.DataFrame(rows))


def control_gaps(scores: Scores) -> pd.DataFrame:
    """bi minus multi under each control: the mean over a group's pairs and seeds."""
    by_group: dict[tuple[str, str], list[Cell]] = {}
    for cells in scores.runs():
        by_group.setdefault((cells[0].setting, cells[0].group), []).extend(cells)
    rows = []
    for (setting, group), cells in by_group.items():
        for side in reversed(SIDES):
            main = mean([scores.gap(cell, side, DEBIASED) for cell in cells]).value
            for variant in scores.final[scores.final["setting"] == setting]["variant"].unique():
                gaps = [scores.gap(cell, side, DEBIASED, variant) for cell in cells]
                values = pd.Series([gap.value for gap in gaps], [cell.seed for cell in cells])
                both = [
                    scores.get(cell, "bi", side, "isoscore_both_tags", variant) for cell in cells
                ]
                rows.append(
                    {"experiment": setting, "group": group, "side": side, "variant": variant}
                    | _with_interval("gap", gaps)
                    | _seed_spread(list(values.groupby(level=0).mean()))
                    | {"share_left": values.mean() / main, "both_tags": mean(both).value}
                )
    return pd.DataFrame(rows)


def controls_table(view: View, inputs: list[Path]) -> Table:
    columns = [
        *_labels("experiment", "group", "side", "variant"),
        Column("gap", "bi - multi", "+.3f"),
        Column("seed_sd", "seed SD", ".3f"),
        Column("share_left", "left", ".0%"),
        Column("both_tags", "both tags", ".3f"),
    ]
    caption = (
        "The gap in debiased IsoScore under each control (mean over pairs, 95% interval over "
        "sentences), and the share of the main gap left. 'Both tags' scores one language "
        f"pooled over its two tags. {evaluated_on(view)}"
    )
    frame = control_gaps(Scores(inputs, view))
    return Table(caption, columns, frame, blocks_by=("experiment", "group", "side"))


def by_layer(scores: Scores) -> pd.DataFrame:
    """A row for each model, pair, side and layer, and a column for each metric."""
    keys = ["experiment", "group", "model", "pair", "side", "layer"]
    geometry = scores.frame[scores.frame["side"] != ""]
    wide = geometry.pivot_table("value", keys, "metric", sort=False)
    sizes = geometry[geometry["metric"] == "isoscore"].set_index(keys)[["n", "dim"]]
    return sizes.join(wide).reset_index().astype(dict.fromkeys(("layer", "n", "dim"), int))


def models_table(view: View, inputs: list[Path]) -> Table:
    scores = Scores(inputs, view)
    keys = ["experiment", "group", "model", "pair"]
    bleu = scores.final[scores.final["metric"] == "bleu"].rename(columns={"value": "bleu"})
    frame = by_layer(scores).merge(bleu[[*keys, "bleu"]], "left", keys)
    order = frame.groupby(keys, sort=False).ngroup()
    frame = frame.loc[order.sort_values(kind="stable").index].reset_index(drop=True)
    numbers = [
        Column("layer", "layer", "d"),
        Column("n", "N", ","),
        Column("dim", "d", ","),
        Column("bleu", "BLEU", ".1f"),
        *(Column(metric, _HEADERS[metric], ".3f") for metric in ("isoscore", "id", DEBIASED)),
        Column("participation_ratio_debiased", "PR", ".1f"),
    ]
    columns = [*_labels(*keys, "side"), *numbers]
    kept = [*(column.key for column in columns), f"{DEBIASED}_low", f"{DEBIASED}_high"]
    caption = (
        "Imported models by layer (0 is the embeddings). PR, the debiased participation ratio, "
        f"counts dimensions in use and so compares across widths. {evaluated_on(view)}"
    )
    return Table(caption, columns, frame[kept], blocks_by=(*keys, "side"))


KINDS: dict[str, Callable[[View, list[Path]], Table]] = {
    "scores": scores_table,
    "sizes": sizes_table,
    "estimators": estimators_table,
    "intervals": intervals_table,
    "explanation": explanation_table,
    "controls": controls_table,
    "models": models_table,
}


def write_table(view: View, inputs: list[Path], tsv: Path, markdown: Path, latex: Path) -> None:
    """Write one table in three formats."""
    table = KINDS[view.kind](view, inputs)
    write_text(tsv, as_tsv(table.frame))
    write_text(markdown, as_markdown(table))
    write_text(latex, as_latex(table, view.name))
