"""The report's tables about the data."""

import pandas as pd

from isomt.report.formats import Table, plain_table

_REJECTED_A_STEP = 2


def _removed_by_step(steps: pd.DataFrame) -> pd.DataFrame:
    """Over all parts. A reason for dropping lines is listed only for the parts that had one."""
    pair = ["corpus", "pair"]
    steps = steps.astype({"pairs_in": int, "pairs_out": int})
    totals = steps.groupby([*pair, "step"], sort=False)[["pairs_in", "pairs_out"]].sum()
    removed = totals["pairs_in"] - totals["pairs_out"]
    read = totals["pairs_in"].groupby(pair).transform("first")
    left = read - removed.groupby(pair).cumsum()
    return pd.DataFrame({"removed": removed, "left": left}).reset_index()


def _vocabulary_tables(audit: pd.DataFrame) -> list[Table]:
    if "overlap" not in audit:  # only hub models, or no multilingual one
        return []
    shares = {"overlap": ".0%", "token_ratio": ".2f"}
    keys = ["experiment", "group", "seed", "dev", "split", "pair"]
    columns = [*filter(audit.__contains__, keys), *shares, "warnings"]
    caption = "The share of each bi vocabulary in its multi one, and multi's tokens over bi's."
    return [plain_table(caption, audit[columns], formats=shares, block_columns=2)]


def audit_tables(files: dict[str, pd.DataFrame]) -> list[Table]:
    if "filtering" not in files:  # nothing was trained
        return []
    rejected = files["rejected"].groupby(["corpus", "pair", "step"], sort=False)
    return [
        plain_table(
            "Pairs removed by each step; audit/filtering.tsv has each part.",
            _removed_by_step(files["filtering"]),
            formats={"removed": ",.0f", "left": ",.0f"},
            block_columns=2,
        ),
        plain_table(
            "A sample of rejected pairs; audit/rejected.tsv has more.",
            rejected.head(_REJECTED_A_STEP).drop(columns="part"),
            block_columns=2,
        ),
        plain_table(
            "Evaluation pairs with a side in the training data. These are kept out, so all are 0.",
            files["overlap"],
            block_columns=2,
        ),
        *_vocabulary_tables(files.get("vocabulary", pd.DataFrame())),
    ]
