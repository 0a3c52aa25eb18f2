"""The page's tables. Each stands below a comment that names it."""

import re
from contextlib import suppress
from itertools import product

import pandas as pd

from findings import DOCS, grid
from findings.answers import answers, with_interval
from findings.compared import BI, LANGUAGES, TARGETS, WIDTHS
from findings.measured import Models, NotRun, committed
from findings.questions import CONTRASTS, TABLES
from isomt.analyses.likelihood import BITS
from isomt.inference.replicates import over_seeds
from isomt.inference.scores import DEBIASED
from isomt.inference.verdicts import corrected
from isomt.storage.columns import MAIN, POOLED
from isomt.storage.frames import read_table

Rows = list[dict[str, str]]
_TABLE = re.compile(r"<!-- (\w+) -->\n(?:\|.*\n)*")
_LEVELLED_OFF, _LAST_EPOCH = 0.02, 9
_EVERYWHERE = "all experiments"
_SCOPES = {_EVERYWHERE: "all", "table3": "multiparallel", "wmt-large vs wmt-small": "`bitext`"}
_GRID_CLAIMS = [
    ("decoder_isoscore", _EVERYWHERE),
    ("decoder_isoscore", "table3"),
    ("encoder_isoscore", _EVERYWHERE),
    ("encoder_shared", _EVERYWHERE),
    ("decoder_separation", _EVERYWHERE),
    ("language_directions", _EVERYWHERE),
    ("layers_by_language", _EVERYWHERE),
    ("layers_pooled", _EVERYWHERE),
    ("scale_decoder", "wmt-large vs wmt-small"),
    ("scale_encoder", "wmt-large vs wmt-small"),
    ("related_decoder", "table3"),
]


def _models() -> Rows:
    """The main models' means over seeds."""
    main = committed("scores").query(f"variant == '{MAIN}' and pair != '{POOLED}'")
    columns = {"BLEU": ("bleu", 1), "chrF": ("chrf", 1), "Bits a character": (BITS, 2)}
    columns |= {"Decoder": ("decoder", 3), "Encoder": ("encoder", 3), "Epoch": ("epoch", 1)}
    main = main[main["group"].str.count("-") == 1]  # question 4's larger groups have their table
    names = main["system"].where(main["system"] == "bi", "multi " + main["group"])
    return [
        {"Pair": pair, "Model": name}
        | {
            header: f"{of_model[key].mean():.{digits}f}"
            for header, (key, digits) in columns.items()
        }
        for (pair, name), of_model in main.groupby([main["pair"], names])
    ]


def _capacities() -> Rows:
    """The levels behind question 4's two contrasts."""

    def row(name: str, bi: Models, multi: Models, pair: str | None = None) -> dict[str, str]:
        def gap(side: str) -> str:
            effect = over_seeds(bi(side, pair) - multi(side, pair))
            return with_interval(effect.value, *effect.interval)

        return {
            "Models": name,
            "`bi`": f"{bi(pair=pair).mean():.3f}",
            "`multi`": f"{multi(pair=pair).mean():.3f}",
            "Gap": gap("decoder"),
            "Encoder's gap": gap("encoder"),
            "BLEU of each": ", ".join(
                f"{scores_of('bleu', pair).mean():.1f}" for scores_of in (bi, multi)
            ),
        }

    rows = []
    with suppress(NotRun):
        for width, variant in WIDTHS.items():
            rows.append(row(f"Width {width}", Models("bi", variant), Models("multi", variant)))
        for (language, pair), (count, multi) in product(LANGUAGES.items(), TARGETS.items()):
            rows.append(row(f"{language}, in {count} targets", BI, multi, pair))
    return rows


def _learning() -> Rows:
    """By the plan's rule. A `bi` that serves several groups counts once."""
    rows = committed("scores").dropna(subset="epoch")
    rows = rows.assign(data=rows["pair"].where(rows["system"] == "bi", rows["group"]))
    models = rows.drop_duplicates(["variant", "system", "seed", "data"])
    is_last = models["epoch"] == _LAST_EPOCH
    is_falling = models["last_gain"] >= _LEVELLED_OFF
    counts = pd.DataFrame(
        {
            "Trained": 1,
            "Best before the last epoch": ~is_last,
            "Plateaued in the last": is_last & ~is_falling,
            "Unfinished": is_last & is_falling,
        }
    )
    kinds = models["system"].mask(models["variant"] == WIDTHS[24], "either, at width 24")
    return (
        counts.groupby(kinds, sort=False)
        .sum()
        .astype(str)
        .reset_index(names="System")
        .to_dict("records")
    )


def _with_sentences() -> Rows:
    """The main contrast as comparisons.tsv has it, with the sentences' noise."""
    rows = committed("comparisons").query(
        "compared == 'main/bi' and baseline == 'main/multi' and metric == 'isoscore_debiased'"
    )
    return [
        {"Group": row.experiment, "The gap": with_interval(row.effect, row.low, row.high)}
        for row in rows[rows["side"] == "decoder"].itertuples()
    ]


def _samples() -> Rows:
    """Three models of the mini study that differ only in their sample of sentences."""
    rows = read_table(DOCS / "mini/metrics.tsv").query(
        "experiment == 'ted' and dev == 'multiparallel' and system == 'bi' and pair == 'en-ru' "
        f"and side == 'decoder' and is_final_layer == 'True' and metric == '{DEBIASED}'"
    )
    scores = {row.group: f"{row.value:.3f}" for row in rows.itertuples()}
    return [{"Sample of": "The Russian `bi` decoder", **scores}]


def _grid() -> Rows:
    judged = {(row["claim"], row["scope"]): row for row in corrected(list(grid.claim_rows("mini")))}
    rows = []
    for row in map(judged.__getitem__, _GRID_CLAIMS):
        effect, papers = f"{row['effect']:+.3f}", ""
        if "model_low" in row:
            effect = with_interval(row["effect"], row["model_low"], row["model_high"])
        if row.get("paper_cells"):
            papers = f"{row['paper_cells_holding']} of {row['paper_cells']}"
        rows.append(
            {
                "Claim": row["text"].rstrip("."),
                "Models": _SCOPES[row["scope"]],
                "Paper's cells": papers,
                "Ours": f"{row['cells_holding']} of {row['cells']}",
                "Effect": effect,
                "Verdict": row["verdict"] + " ✓" * row.get("survives_correction", False),
            }
        )
    return rows


def _plainly(rows: Rows) -> Rows:
    """A table that is all exploratory says so once, above it."""
    if any(row["Answer"] != "exploratory" for row in rows):
        return rows
    return [{key: cell for key, cell in row.items() if key != "Answer"} for row in rows]


def _as_markdown(rows: Rows) -> str:
    if not rows:  # its question has not run
        return ""
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def with_current_tables(page: str) -> str:
    answered = answers(CONTRASTS)
    tables = {
        name: _plainly([answered[contrast] for contrast in contrasts if contrast in answered])
        for name, contrasts in TABLES.items()
    }
    tables |= {"models": _models(), "learning": _learning(), "capacities": _capacities()}
    tables |= {"sentences": _with_sentences(), "grid": _grid(), "samples": _samples()}
    return _TABLE.sub(lambda table: f"<!-- {table[1]} -->\n{_as_markdown(tables[table[1]])}", page)
