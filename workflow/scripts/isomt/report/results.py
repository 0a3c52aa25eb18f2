"""What a view is given: the rows of its own models, each in its place in a comparison.

`setting` is the comparison's name, `variant` becomes its variant, and `system` the row's role in
it, bi or multi. `own_variant` and `model` keep the row's own. So imported partners pass through the
same code as trained models.
"""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import pandas as pd

from isomt.report.labels import labelled
from isomt.report.omissions import Omissions
from isomt.report.scores import SERIES_KEYS, Scores
from isomt.specs import Json, View
from isomt.storage.columns import POOLED
from isomt.storage.files import read_json
from isomt.storage.left_out import LeftOut, present
from isomt.storage.tsv_cells import TEXT_MARK, unmarked

_NUMBERS = ("value", "n", "dim", "x", "layer", "updates")
_SCORES = ("quality", "likelihood", "geometry", "tokens", "similarity")
NOTHING_LEFT = "There is nothing to show, since models that this needs have diverged."
_NOT_OF_MODELS = ("setup", "sizes", "vocabulary")
_MODEL_RECORD = "model.json"
_MOST_GROUPS_NAMED = 4


def _model_of(path: Path) -> tuple[str, ...]:
    """From a file or folder directly below EXPERIMENT/GROUP/VARIANT/SYSTEM/SEED."""
    return path.parts[-6:-1]


def read_table(path: Path) -> pd.DataFrame:
    """All as text but the known numbers: an experiment may well be named `NA` or `2022`."""
    frame = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    frame = frame.replace(TEXT_MARK, "", regex=True).rename(columns=unmarked)
    for column in frame.columns.intersection(_NUMBERS):
        frame[column] = frame[column].replace("", "nan").astype(float)
    return frame


def evaluated_on(view: View) -> str:
    """A sentence for a caption, which tells it from that of the same kind for other models."""
    names = (labelled(evaluated.experiment, view.labels) for evaluated in view.evaluated)
    sets = dict.fromkeys(
        f"the {evaluated.split} set of {view.corpus_labels.get(evaluated.dev, evaluated.dev)}"
        for evaluated in view.evaluated
    )
    groups = f" ({', '.join(view.groups)})" if len(view.groups) <= _MOST_GROUPS_NAMED else ""
    return f"Models: {'; '.join(names)}{groups}. Evaluated on {' and '.join(sets)}."


def in_scope(frame: pd.DataFrame, view: View) -> pd.DataFrame:
    """The rows of the view's experiments and groups, in its order."""
    places = pd.DataFrame(
        {**vars(evaluated), "group": group} for evaluated in view.evaluated for group in view.groups
    )
    # A history has no evaluation set of its own.
    places = places[places.columns.intersection(frame.columns)].drop_duplicates()
    placed = frame.merge(places.assign(place=range(len(places))))
    return placed.sort_values("place", kind="stable").drop(columns="place").reset_index(drop=True)


def _in_comparisons(frame: pd.DataFrame, view: View) -> pd.DataFrame:
    """A model's rows come once for each comparison that it is part of, under that `variant`."""
    members = []
    for comparison in view.comparisons:
        own = {"setting": comparison.setting, "comparison": comparison.variant}
        for role, arm in (("bi", comparison.bi), ("multi", comparison.multi)):
            labels = {"experiment": comparison.experiment, "variant": arm.variant, "role": role}
            members += [own | labels | {"system": system} for system in arm.systems]
    rows = frame.merge(
        pd.DataFrame(members).drop_duplicates(), on=["experiment", "variant", "system"]
    )
    rows = rows.assign(model=rows["system"], own_variant=rows["variant"])
    rows = rows.assign(system=rows["role"], variant=rows["comparison"])
    return rows.drop(columns=["role", "comparison"])


class Results:
    def __init__(self, view: View, reads: Iterable[str], files: Iterable[Path]) -> None:
        """Of `files`, only the kinds in `reads` are seen, as when the view is built alone."""
        self.view, self._reads, given = view, list(reads), list(files)
        self._files, names = present(given), [f"{reading}.tsv" for reading in self._reads]
        self._omissions = Omissions.of(view, (path for path in given if path.name in names))
        if self._omissions.runs:
            self.view = self._without_diverged_models()

    def _without_diverged_models(self) -> View:
        of_models = set(self._reads) - set(_NOT_OF_MODELS)
        tables = [self._rows(reading) for reading in of_models if self._has(reading)]
        if not any(map(len, tables)):
            raise LeftOut(NOTHING_LEFT)
        return self._omissions.from_view(self.view, pd.concat(tables))

    def _declared(self, *readings: str) -> list[str]:
        if not (declared := [reading for reading in readings if reading in self._reads]):
            raise LookupError(f"{self.view.name} must list {' or '.join(readings)} in its `reads`")
        return declared

    def _rows(self, *readings: str) -> pd.DataFrame:
        names = [f"{reading}.tsv" for reading in self._declared(*readings)]
        files = [path for path in self._files if path.name in names]
        tables = [read_table(path).assign(folder=str(path.parent)) for path in files]
        return self._shown(pd.concat(tables, ignore_index=True))

    def _shown(self, frame: pd.DataFrame) -> pd.DataFrame:
        return self._omissions.from_rows(_in_comparisons(in_scope(frame, self.view), self.view))

    @cached_property
    def scores(self) -> Scores:
        rows = self._rows(*_SCORES)
        return Scores(rows.assign(weights=self._weights_behind(rows)), self.view)

    def _weights_behind(self, rows: pd.DataFrame) -> pd.Series:
        """A name for each row's model, which models that were trained once have in common."""
        stored = {
            _model_of(path): Path(read_json(path)["folder"]).name
            for path in self._files
            if path.name == _MODEL_RECORD
        }
        by_folder = {folder: stored.get(_model_of(Path(folder))) for folder in set(rows["folder"])}
        trained = rows["folder"].map(by_folder).fillna(rows["folder"])
        return trained.where(rows["seed"] != "", rows["model"])

    @cached_property
    def trajectories(self) -> pd.DataFrame:
        """The snapshots' scores and bits per character, with `x` for their update; or nothing."""
        if not any(path.name == "trajectory.tsv" for path in self._files):
            return pd.DataFrame()
        return self._rows("trajectory", "bits")

    def curve(self, name: str) -> pd.DataFrame:
        frame = self._rows("trajectory" if name == "updates" else "curves")
        return frame.loc[frame["curve"] == name, [*SERIES_KEYS, "x", "metric", "value"]]

    @property
    def interventions(self) -> pd.DataFrame:
        return self._rows("interventions")

    @property
    def history(self) -> pd.DataFrame:
        keys = [key for key in SERIES_KEYS if key != "side"]
        return self._rows("history")[[*keys, "updates", "metric", "value"]]

    def _has(self, reading: str) -> bool:
        return any(path.name == f"{self._declared(reading)[0]}.tsv" for path in self._files)

    @cached_property
    def selections(self) -> pd.DataFrame:
        """Each trained model's `name`, its chosen `updates` and `epoch`, and its `last` update."""
        if not self._has("history"):
            return pd.DataFrame()
        rows = self._rows("history")
        rows = rows.assign(last=rows.groupby("folder")["updates"].transform("max"))
        chosen = rows[(rows["selected"] == "True") & (rows["pair"] != POOLED)]
        chosen = chosen.drop_duplicates("folder").astype({"epoch": int})
        return chosen.assign(
            name=chosen["model"].mask(chosen["model"] == "bi", "bi " + chosen["pair"])
        )

    @cached_property
    def vocabularies(self) -> pd.DataFrame:
        """The rows of audit/vocabulary.tsv; none for imported models."""
        if not self._has("vocabulary"):
            return pd.DataFrame()
        audits = (read_table(path) for path in self._files if path.name == "vocabulary.tsv")
        return in_scope(pd.concat(audits), self.view)

    @cached_property
    def _records(self) -> list[Json]:
        self._declared("sizes")
        records = (path for path in self._files if path.suffix == ".json")
        return [read_json(path) for path in records if path.name != _MODEL_RECORD]

    @property
    def training_sizes(self) -> list[Json]:
        """Each has `experiment`, `group` and `pair`, and the `filtered` and the sampled `pairs`."""
        experiments = {evaluated.experiment for evaluated in self.view.evaluated}
        return [
            record
            for record in self._records
            if record.get("experiment") in experiments and record["group"] in self.view.groups
        ]

    def evaluation_size(self, experiment: str, pair: str) -> int | None:
        evaluated = next(own for own in self.view.evaluated if own.experiment == experiment)
        wanted = {"corpus": evaluated.dev, "pair": pair, "split": evaluated.split}
        return next((own["pairs"] for own in self._records if wanted.items() <= own.items()), None)

    @property
    def evaluated_on(self) -> str:
        return evaluated_on(self.view)
