"""`isomt.load`: a study's results in Python."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isomt.errors import IsomtError, unknown
from isomt.geometry.documents import Documents
from isomt.geometry.intervals import units_of
from isomt.geometry.study_features import StudyFeatures
from isomt.storage.columns import MAIN, POOLED, SYSTEM_COLUMNS
from isomt.storage.features import Features
from isomt.storage.tsv_cells import TEXT_MARK

# An experiment may well be named `NA` or `2022`.
_TEXTS = (*(key for key in SYSTEM_COLUMNS if key != "seed"), "pair", "side", "scope", "section")
_COUNTS = ("seed", "layer", "n", "dim", "seeds", "models", "replicates", "cells", "seeds_needed")
_CHOICES = (*SYSTEM_COLUMNS, "pair", "side", "layer")


class StudyResults:
    """The tables are read when first used. docs/outputs.md has their columns."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __repr__(self) -> str:
        return f"isomt.load({str(self._folder)!r})"

    def _table(self, name: str) -> pd.DataFrame:
        if not (path := self._folder / f"{name}.tsv").exists():
            raise IsomtError(f"There is no {path} yet. Run the study to its end.")
        types = dict.fromkeys(_TEXTS, "str") | dict.fromkeys(_COUNTS, "Int64")
        types |= dict.fromkeys(("is_final_layer", "survives_correction"), "boolean")
        frame = pd.read_csv(
            path, sep="\t", dtype=types, keep_default_na=False, na_values=["", "nan"]
        )
        return frame.replace(TEXT_MARK, "", regex=True)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self._table("metrics")

    @cached_property
    def claims(self) -> pd.DataFrame:
        return self._table("claims")

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return self._table("comparisons")

    def _only_row(self, chosen: dict[str, Any]) -> pd.Series:
        rows = self.metrics[self.metrics["metric"] == "isoscore"]
        for column, value in chosen.items():
            if column not in _CHOICES:
                raise IsomtError(unknown("column", column, _CHOICES))
            if pd.isna(value):  # an imported model's seed
                continue
            present = rows[column].dropna().astype(str)
            if str(value) not in set(present):
                raise IsomtError(f"Among these features: {unknown(column, value, set(present))}")
            rows = rows.loc[present.index[present == str(value)]]
        if "layer" not in chosen:
            rows = rows[rows["is_final_layer"]]
        for column in _CHOICES:
            if len(values := rows[column].drop_duplicates()) > 1:
                raise IsomtError(f"Choose {column}= among {', '.join(map(str, values))}.")
        return rows.iloc[0]

    def features(self, **chosen: Any) -> np.ndarray:
        """The [sentence, dimension] array behind a row of `metrics`, chosen by its columns.

        By default: the main variant, the dev split, and the decoder's last layer. A column with
        only one value may be left out. `pair="all"` stacks the model's pairs. The array's `units`
        say which rows are not independent, and `isomt.estimate` goes by them.
        """
        row = self._only_row({"variant": MAIN, "split": "dev", "side": "decoder"} | chosen)
        system = f"bi.{row['pair']}" if row["system"] == "bi" else row["system"]
        run = "imported" if pd.isna(row["seed"]) else f"seed{row['seed']}"
        model = Path(row["experiment"], row["group"], row["variant"], system, run)
        folder = self._folder / "features" / model / f"{row['dev']}.{row['split']}"
        pairs = [row["pair"]]
        if row["pair"] == POOLED:
            own = self.metrics.merge(self.metrics.loc[[row.name], list(SYSTEM_COLUMNS)])
            pairs = [pair for pair in own["pair"].unique() if pair != POOLED]
        files = [Features(folder / f"{pair}.npz") for pair in pairs]
        points = np.concatenate([file[row["side"]][:, row["layer"]] for file in files])
        sentences = np.concatenate([file.sentences for file in files])
        return StudyFeatures.of(points, units_of(Documents.beside(files).in_place_of(sentences)))


def load(folder: str | PathLike[str]) -> StudyResults:
    """The results of the study in `folder`, such as "results/demo"."""
    path = Path(folder).expanduser()
    if not (path / "metrics.tsv").exists():
        studies = [str(found.parent) for found in path.glob("*/metrics.tsv")]
        hint = f"Try {' or '.join(studies)}." if studies else "Run the study to its end."
        raise IsomtError(f"There is no {path / 'metrics.tsv'}. {hint}")
    return StudyResults(path)
