"""Cut a run of config/gap/ down to the few small tables in docs/gap/."""

from pathlib import Path

import pandas as pd

from findings import DOCS
from isomt.analyses.likelihood import BITS
from isomt.inference.scores import DEBIASED
from isomt.storage.columns import POOLED
from isomt.storage.files import whole_file
from isomt.storage.frames import read_table

MODEL = ["group", "variant", "system", "seed", "pair"]
_OF_TEXT = ["bleu", "chrf", BITS, "off_target_rate", "parameters"]
_OF_STATES = {
    DEBIASED: "",
    "isoscore": "_plain",
    "isoscore_without_length": "_without_length",
    "isoscore_content": "_content",
    "isoscore_tokens": "_tokens",
}
_ONLY_DECODER = ["isoscore_centred", "between_language_share", "isoscore_both_tags"]


def _wide(rows: pd.DataFrame) -> pd.DataFrame:
    """A column for each score, where `decoder` is that side's last debiased IsoScore."""
    last = rows[rows["is_final_layer"] != "False"]
    is_named = last["metric"].isin(_OF_TEXT + _ONLY_DECODER) & (last["side"] != "encoder")
    names = (last["side"] + last["metric"].map(_OF_STATES)).mask(is_named, last["metric"])
    earlier = rows[(rows["metric"] == DEBIASED) & ~rows.index.isin(last.index)]
    by_layer = earlier["side"] + earlier["layer"].map("_layer{:.0f}".format).astype(str)
    named = pd.concat([last.assign(name=names), earlier.assign(name=by_layer)])
    return named.pivot_table("value", MODEL, "name").reset_index()


def _snapshots(curves: pd.DataFrame) -> pd.DataFrame:
    rows = curves[(curves["curve"] == "updates") & (curves["pair"] != POOLED)]
    rows = rows[rows["metric"].isin([DEBIASED, BITS])]
    rows = rows.assign(updates=rows["x"].astype(int), name=rows["side"].replace("", BITS))
    return rows.pivot_table("value", [*MODEL, "updates"], "name").reset_index()


def _learning(results: Path) -> pd.DataFrame:
    """Each model's selected epoch, and what its last epoch gained in validation loss."""
    rows = []
    for path in results.glob("models/*/*/*/*/*/history.tsv"):
        history = read_table(path).astype({"epoch": int})
        losses = history[history["metric"] == "loss"]
        by_epoch = losses.groupby("epoch")["value"].mean()
        outcome = {"epoch": by_epoch.idxmin(), "last_gain": by_epoch.iloc[-2] - by_epoch.iloc[-1]}
        rows.append(losses[MODEL].drop_duplicates().assign(**outcome))
    return pd.concat(rows).drop_duplicates(MODEL)


def add_rows(name: str, rows: pd.DataFrame, keys: list[str]) -> None:
    """Other questions' rows stay. So a model that was trained anew must have the old scores."""
    path = DOCS / "gap" / f"{name}.tsv"
    table = rows.astype(dict.fromkeys(keys, str)).set_index(keys).round(6)
    if path.exists():
        kept = pd.read_csv(path, sep="\t", dtype=dict.fromkeys(keys, str)).set_index(keys)
        if (table - kept).select_dtypes("number").abs().max(axis=None) > 1e-5:
            raise SystemExit(f"{path} is of other models. Delete it, and collect every question.")
        table = table.combine_first(kept)
    with whole_file(path) as file:
        table.sort_index().sort_index(axis=1).to_csv(file, sep="\t", float_format="%.7g")


def collect(results: Path) -> None:
    scores = _wide(read_table(results / "metrics.tsv"))
    add_rows("scores", scores.merge(_learning(results), how="left"), MODEL)

    if len(snapshots := _snapshots(read_table(results / "curves.tsv"))):
        add_rows("snapshots", snapshots, [*MODEL, "updates"])

    if (path := results / "interventions.tsv").exists():
        keys = [*MODEL, "change"]
        rows = pd.read_csv(path, sep="\t").rename(columns={DEBIASED: "decoder"})
        add_rows("interventions", rows[[*keys, "decoder", "bleu", "off_target_rate"]], keys)

    comparisons = pd.read_csv(results / "comparisons.tsv", sep="\t")
    is_gap = comparisons["metric"].isin([DEBIASED, "isoscore_at_equal_quality"])
    keys = ["experiment", "compared", "baseline", "side", "metric"]
    add_rows("comparisons", comparisons.loc[is_gap, [*keys, "effect", "low", "high"]], keys)
