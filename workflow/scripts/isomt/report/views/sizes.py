"""The paper's Table 1."""

import pandas as pd

from isomt.inference.paper import PAPER_SIZES
from isomt.report.formats import Column, Table, label_columns
from isomt.report.results import Results
from isomt.report.views import Added, Needs, table
from isomt.storage.frames import read_table

_KEYS = ["experiment", "group", "pair"]


@table(
    "sizes",
    reads=["sizes"],
    needs=Needs.TRAINING,
    added=Added.WITHOUT_LIST,
    title="Amounts of text",
)
def sizes(results: Results) -> Table:
    rows = [
        {
            **{key: record[key] for key in (*_KEYS, "filtered")},
            "train": record["pairs"],
            "dev": results.evaluation_size(record["experiment"], record["pair"]),
        }
        for record in results.training_sizes
    ]
    paper = read_table(PAPER_SIZES).astype({"train": "Int64", "dev": "Int64"})
    # Under `sampling_seed: each`, a pair has a row for each seed.
    means = pd.DataFrame(rows).groupby(_KEYS, sort=False).mean().round().astype("Int64")
    frame = means.reset_index().merge(paper, "left", _KEYS, suffixes=("", "_paper"))
    counts = ["filtered", "train", "dev"]
    if frame["train_paper"].notna().any():
        counts = ["filtered", "train", "train_paper", "dev", "dev_paper"]
    columns = [Column(key, key.replace("_paper", " (paper)"), ",") for key in counts]
    caption = (
        "Sentence pairs after filtering, in training (bi and multi alike), and in evaluation. "
    )
    if "train_paper" in counts:
        caption += (
            "The columns marked 'paper' count the paper's WMT22 and TED, whatever is used here. "
        )
    caption += results.evaluated_on
    return Table(caption, [*label_columns(*_KEYS), *columns], frame)
