"""The rows of the models that a view compares, each in its place in a comparison.

`setting` is the comparison's name, `variant` becomes its variant, and `system` the row's role in
it, bi or multi. `variant_of_model` and `model` keep what the row said. So imported partners pass
through the same code as trained models.
"""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

import pandas as pd

from isomt.analyses.known import metrics_by_table
from isomt.analyses.score_tables import Row, ScoreTable
from isomt.inference.comparisons import View
from isomt.inference.omissions import Omissions
from isomt.inference.scores import Scores
from isomt.specs import Json
from isomt.storage.files import read_json
from isomt.storage.frames import read_table
from isomt.storage.left_out import LeftOut, present

Readings = Mapping[str, list[Path]]  # the files for each name in a view's `reads`
NOTHING_LEFT = "There is nothing to show, since models that this needs have diverged."
_NOT_OF_MODELS = ("setup", "sizes", "vocabulary")


def _scores_in(path: Path) -> pd.DataFrame:
    table = ScoreTable.load(path)
    labels = {key: str(label) for key, label in table.labels.items()}
    rows = pd.DataFrame(
        map(vars, table.rows), columns=[entry.name for entry in fields(Row)]
    ).assign(**labels, weights=table.weights)
    numbers = rows.astype(dict.fromkeys(("value", "n", "dim", "layer"), float))
    return numbers.assign(
        side=rows["side"].fillna(""), is_final_layer=rows["is_final_layer"].ne(False)
    )


@cache
def _rows_in(path: Path, is_score_table: bool, written: int) -> pd.DataFrame:
    """The views that share a process read each file once."""
    return _scores_in(path) if is_score_table else read_table(path).assign(file=str(path))


def in_scope(frame: pd.DataFrame, view: View) -> pd.DataFrame:
    """The rows of the view's experiments and groups, in its order."""
    places = pd.DataFrame(
        {**vars(evaluated), "group": group} for evaluated in view.evaluated for group in view.groups
    )
    # A history has no evaluation set of its own.
    places = places[places.columns.intersection(frame.columns)].drop_duplicates()
    placed = frame.merge(places.assign(place=range(len(places))))
    return placed.sort_values("place", kind="stable").drop(columns="place").reset_index(drop=True)


def placed(frame: pd.DataFrame, view: View) -> pd.DataFrame:
    """A model's rows come once for each comparison that it is part of, under that `variant`."""
    members = []
    for comparison in view.comparisons:
        names = {"setting": comparison.setting, "comparison": comparison.variant}
        for role, arm in (("bi", comparison.bi), ("multi", comparison.multi)):
            labels = {"experiment": comparison.experiment, "variant": arm.variant, "role": role}
            members += [names | labels | {"system": system} for system in arm.systems]
    rows = in_scope(frame, view).merge(
        pd.DataFrame(members).drop_duplicates(), on=["experiment", "variant", "system"]
    )
    rows = rows.assign(model=rows["system"], variant_of_model=rows["variant"])
    rows = rows.assign(system=rows["role"], variant=rows["comparison"])
    return rows.drop(columns=["role", "comparison"])


class Compared:
    def __init__(self, view: View, readings: Readings) -> None:
        self.view = view
        self._files = {name: present(paths) for name, paths in readings.items()}
        self._omissions = Omissions.of(view, chain(*readings.values()))
        if self._omissions.cohorts:
            of_models = [name for name in readings if name not in _NOT_OF_MODELS and self.has(name)]
            if not any(map(len, tables := [self.rows(name) for name in of_models])):
                raise LeftOut(NOTHING_LEFT)
            self.view = self._omissions.from_view(view, pd.concat(tables))

    def _declared(self, readings: Iterable[str]) -> list[str]:
        if not (declared := [reading for reading in readings if reading in self._files]):
            raise LookupError(f"{self.view.name} must list {' or '.join(readings)} in its `reads`")
        return declared

    def files(self, reading: str) -> list[Path]:
        return self._files[self._declared([reading])[0]]

    def has(self, reading: str) -> bool:
        return bool(self.files(reading))

    def rows(self, *readings: str) -> pd.DataFrame:
        tables = (
            _rows_in(path, name in metrics_by_table(), path.stat().st_ctime_ns)
            for name in self._declared(readings)
            for path in self._files[name]
        )
        return self._omissions.from_rows(placed(pd.concat(tables, ignore_index=True), self.view))

    @cached_property
    def scores(self) -> Scores:
        tables = self._declared(metrics_by_table())
        metrics = {name for table in tables for name in metrics_by_table()[table]}
        return Scores(self.rows(*tables), self.view, metrics)

    @cached_property
    def trajectories(self) -> pd.DataFrame:
        """The snapshots' scores and bits per character, with `x` for their update; or nothing."""
        return self.rows("trajectory", "bits") if self.has("trajectory") else pd.DataFrame()

    @cached_property
    def vocabularies(self) -> pd.DataFrame:
        """The rows of audit/vocabulary.tsv; none for imported models."""
        audits = list(map(read_table, self.files("vocabulary")))
        return in_scope(pd.concat(audits), self.view) if audits else pd.DataFrame()

    @cached_property
    def sizes(self) -> list[Json]:
        """The records of the training sets and of the evaluation sets."""
        return list(map(read_json, self.files("sizes")))

    @property
    def training_sizes(self) -> list[Json]:
        """Each has `experiment`, `group` and `pair`, and the `filtered` and the sampled `pairs`."""
        experiments = {evaluated.experiment for evaluated in self.view.evaluated}
        return [
            record
            for record in self.sizes
            if record.get("experiment") in experiments and record["group"] in self.view.groups
        ]
