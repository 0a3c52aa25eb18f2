"""Our TSV files as DataFrames, and back. Text stays text in a spreadsheet."""

from pathlib import Path

import pandas as pd

from isomt.storage.tsv_cells import TEXT_MARK, marked, unmarked

_NUMBERS = ("value", "n", "dim", "x", "layer", "updates")


def read_table(path: Path) -> pd.DataFrame:
    """All as text but the known numbers: an experiment may well be named `NA` or `2022`."""
    frame = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    frame = frame.replace(TEXT_MARK, "", regex=True).rename(columns=unmarked)
    for column in frame.columns.intersection(_NUMBERS):
        frame[column] = frame[column].replace("", "nan").astype(float)
    return frame


def as_tsv(frame: pd.DataFrame) -> str:
    written = frame.rename(columns=marked)
    for place, (_, cells) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(cells):
            # As objects, or pandas would turn whole numbers beside a gap into floats.
            written.isetitem(place, pd.Series(map(marked, cells), frame.index, dtype=object))
    return str(written.to_csv(sep="\t", index=False, lineterminator="\n"))
