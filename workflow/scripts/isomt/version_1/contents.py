"""A study that an earlier release stored has no list of its evaluations but its metrics."""

import pandas as pd

_LABELS = ("experiment", "variant", "group", "system", "seed", "dev", "split")


def evaluations_in(metrics: pd.DataFrame) -> list[dict]:
    """As provenance/contents.json has them."""
    rows = metrics[metrics["pair"] != "all"].astype(object).fillna({"seed": ""})
    model = rows["pair"].where(rows["system"] == "bi", "")
    return [
        dict(zip(_LABELS, labels, strict=False)) | {"pairs": list(pairs.unique())}
        for labels, pairs in rows.groupby([*_LABELS, model], sort=False)["pair"]
    ]
