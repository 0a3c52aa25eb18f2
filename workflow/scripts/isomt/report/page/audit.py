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


def _vocabulary_tables(audit: pd.DataFrame) -> dict[str, Table]:
    if "overlap" not in audit:  # only hub models, or no multilingual one
        return {}
    shares = {"overlap": ".0%", "token_ratio": ".2f"}
    keys = ["experiment", "group", "seed", "dev", "split", "pair"]
    columns = [*filter(audit.__contains__, keys), *shares, "warnings"]
    caption = "The share of each bi vocabulary in its multi one, and multi's tokens over bi's."
    return {"Vocabularies": plain_table(caption, audit[columns], formats=shares, block_columns=2)}


def audit_tables(files: dict[str, pd.DataFrame], shows_text: bool) -> dict[str, Table]:
    """By their titles."""
    if "filtering" not in files:  # nothing was trained
        return {}
    tables = {
        "What each filter removed": plain_table(
            "The sentence pairs that each step removed. The glossary has the rule of each filter.",
            _removed_by_step(files["filtering"]),
            formats={"removed": ",.0f", "left": ",.0f"},
            block_columns=2,
        )
    }
    if shows_text:
        rejected = files["rejected"].groupby(["corpus", "pair", "step"], sort=False)
        tables["Examples of removed pairs"] = plain_table(
            "A sample of the removed pairs. The study's audit/rejected.tsv has more.",
            rejected.head(_REJECTED_A_STEP).drop(columns="part"),
            block_columns=2,
        )
    tables["Overlap with the training text"] = plain_table(
        "Evaluation pairs with a side in the training data. These are kept out, so all are 0.",
        files["overlap"],
        block_columns=2,
    )
    return tables | _vocabulary_tables(files.get("vocabulary", pd.DataFrame()))
