"""A study that an earlier release stored has no list of its evaluations, or of what it uses."""

import json
from pathlib import Path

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


def imported_files(study: Path) -> list[str]:
    """The fairseq files that any of its runs has imported, by those runs' configs."""
    paths = [*study.glob("provenance/config.json"), *study.glob("provenance/configs/*.json")]
    return [
        file["at"]
        for path in paths
        for model in json.loads(path.read_text("utf-8")).get("imported", {}).values()
        for file in (model.get("fairseq") or {}).values()
        if isinstance(file, dict)
    ]
