"""A few sentences of each evaluation set, with every model's translation of them."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from isomt.inference.comparisons import View
from isomt.report.labels import labelled
from isomt.specs import Json
from isomt.storage.frames import read_table
from isomt.storage.left_out import present

_OF_A_SET = ["experiment", "group", "pair", "dev", "split"]


def samples_of(paths: list[Path], whole: View) -> Iterator[Json]:
    """Those of each experiment's first seed. A set's `models` are headed by their BLEU on it."""
    if not (paths := present(paths)):
        return
    frame = pd.concat(map(read_table, paths))
    frame = frame[frame["seed"] == frame.groupby("experiment")["seed"].transform("first")]
    for (experiment, group, pair, dev, split), rows in frame.groupby(_OF_A_SET, sort=False):
        models = rows.drop_duplicates("system").sort_values(
            "system", key=lambda names: names != "bi"
        )
        translations = rows.pivot(index="row", columns="system", values="translation")
        yield {
            "title": f"{labelled(experiment, whole.labels)}, group {group}: {pair}, on the {split} "
            f"set of {whole.corpus_labels.get(dev, dev)}",
            "models": dict(zip(models["system"], models["bleu"].astype(float), strict=True)),
            "sentences": [
                {"source": row.source, "reference": row.reference}
                | {"translations": translations.loc[row.row].to_dict()}
                for row in rows.drop_duplicates("row").itertuples()
            ],
        }
