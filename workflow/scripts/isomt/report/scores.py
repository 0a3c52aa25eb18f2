"""The scores behind a table, a figure or a claim, ours or the paper's, in one shape.

`setting` is the experiment. For imported models it also names the multilingual one, and `system`
is each model's role, so that declared partners pass through the same code as trained ones.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from isomt.files import WORKFLOW_ROOT
from isomt.geometry.intervals import Estimate
from isomt.metrics import METRIC_COLUMNS, POOLED
from isomt.specs import View

RESOURCES = WORKFLOW_ROOT / "resources"
PAPER_RESULTS = RESOURCES / "paper-results.tsv"
_NUMBERS = ("value", "n", "dim", "x", "layer", "updates")
# What the paper's table of values leaves unsaid.
_DEFAULTS = {"variant": "main", "seed": "1", "split": "dev", "is_final_layer": "True"}
_SCORE_FILES = ("quality.tsv", "geometry.tsv", PAPER_RESULTS.name, "metrics.tsv")


def read_table(path: Path) -> pd.DataFrame:
    """All as text but the known numbers: an experiment may well be named `NA` or `2022`."""
    frame = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    for column in frame.columns.intersection(_NUMBERS):
        frame[column] = frame[column].replace("", "nan").astype(float)
    return frame


def in_view(paths: Iterable[Path], view: View) -> pd.DataFrame:
    """The files' rows that the view shows, in its order, with `setting` and `model` added."""
    frames = [read_table(path).assign(folder=str(path.parent)) for path in paths]
    frame = pd.concat(frames, ignore_index=True)
    frame = frame.assign(**{key: it for key, it in _DEFAULTS.items() if key not in frame})
    if view.kind != "controls":
        frame = frame[frame["variant"] == "main"].copy()
    # A history has no evaluation set of its own.
    keys = ["experiment", "dev", "split"] if "dev" in frame else ["experiment"]
    shown = {tuple(it[: len(keys)]): index for index, it in enumerate(view.evaluations)}
    groups = {group: index for index, group in enumerate(view.groups)}
    frame["order"] = [shown.get(key) for key in frame[keys].itertuples(index=False, name=None)]
    frame["group_order"] = frame["group"].map(groups)
    frame = frame.assign(model=frame.get("system"), setting=frame["experiment"])
    frame = frame.dropna(subset=["order", "group_order"])
    for experiment, roles in view.roles.items():
        for model, (role, multi) in roles.items():
            rows = (frame["experiment"] == experiment) & (frame["model"] == model)
            frame.loc[rows, ["system", "setting"]] = role, f"{experiment}: {multi}"
    frame = frame.sort_values(["order", "group_order"], kind="stable")
    return frame.drop(columns=["order", "group_order"]).reset_index(drop=True)


@cache
def _influences(folder: str) -> dict[str, np.ndarray]:
    path = Path(folder, "influence.npz")
    if not path.exists():
        return {}
    with np.load(path) as archive:
        return dict(archive)


@dataclass(frozen=True)
class Cell:
    """One pair of one group, in one run."""

    setting: str
    group: str
    pair: str
    seed: str

    @property
    def pooled(self) -> "Cell":
        return replace(self, pair=POOLED)


class Scores:
    def __init__(self, inputs: Iterable[Path], view: View) -> None:
        frame = in_view((path for path in inputs if path.name in _SCORE_FILES), view)
        self.frame = frame.assign(**{key: np.nan for key in METRIC_COLUMNS if key not in frame})
        self.view = view

    @cached_property
    def final(self) -> pd.DataFrame:
        """The last layer's scores, and those that have no layer."""
        return self.frame[self.frame["is_final_layer"] != "False"]

    def has(self, metric: str) -> bool:
        return bool((self.frame["metric"] == metric).any())

    def runs(self, pooled: bool = False) -> Iterator[list[Cell]]:
        """For each setting, group and pair, in order, its cell under every seed."""
        for (setting, group), rows in self.final.groupby(["setting", "group"], sort=False):
            present = set(rows["pair"])
            for pair in [*self.view.groups[group], *[POOLED] * pooled]:
                if pair in present:
                    yield [Cell(setting, group, pair, seed) for seed in rows["seed"].unique()]

    @cached_property
    def _rows(self) -> dict[tuple, tuple[float, str, float]]:
        keys = ["setting", "group", "pair", "seed", "system", "variant", "side", "metric"]
        rows = {}
        for frame, by_layer in ((self.frame.dropna(subset="layer"), True), (self.final, False)):
            listed = frame[[*keys, "value", "folder", "layer"]].itertuples(index=False, name=None)
            for *key, value, folder, layer in listed:
                rows[(*key, layer if by_layer else None)] = value, folder, layer
        return rows

    def get(
        self,
        cell: Cell,
        system: str,
        side: str,
        metric: str,
        variant: str = "main",
        layer: int | None = None,
    ) -> Estimate:
        """The last layer's unless one is named. NaN where there is no such score."""
        key = (*vars(cell).values(), system, variant, side, metric, layer)
        if key not in self._rows:
            return Estimate(float("nan"))
        value, folder, number = self._rows[key]
        name = f"{cell.pair}|{side}|{number:.0f}|{metric}"
        if name not in (influences := _influences(folder) if side else {}):
            return Estimate(value)
        return Estimate(value, influences[name], influences[f"sentences|{cell.pair}"])

    def gap(self, cell: Cell, side: str, metric: str, variant: str = "main") -> Estimate:
        """bi minus multi. A control without a multi model of its own meets the main one."""
        multi = self.get(cell, "multi", side, metric, variant)
        if np.isnan(multi.value):
            multi = self.get(cell, "multi", side, metric)
        return self.get(cell, "bi", side, metric, variant) - multi


def paper_view(*tables: str) -> View:
    """The paper's own tables, as a view of its published values."""
    values = read_table(PAPER_RESULTS)
    values = values[values["table"].isin(tables)]
    evaluations = values[["experiment", "dev"]].drop_duplicates().assign(split="dev")
    by_pair = values[values["pair"] != POOLED].groupby("group", sort=False)["pair"]
    groups = {group: list(pairs.unique()) for group, pairs in by_pair}
    metrics = list(values["metric"].unique())
    return View("+".join(tables), "scores", evaluations.to_numpy().tolist(), groups, metrics)
