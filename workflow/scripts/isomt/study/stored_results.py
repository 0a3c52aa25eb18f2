"""`isomt.load`: a study's results in Python."""

import tarfile
import zlib
from collections.abc import Iterable
from functools import cached_property
from gzip import BadGzipFile
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from isomt.errors import IsomtError, unknown
from isomt.geometry.documents import Documents
from isomt.geometry.intervals import units_of
from isomt.geometry.study_features import StudyFeatures
from isomt.jobs.receipts import CONTENTS, Receipts
from isomt.specs import Json
from isomt.storage.columns import BEFORE_NORM, MAIN, POOLED, SYSTEM_COLUMNS
from isomt.storage.features import UNITS_FILE, Features
from isomt.storage.files import read_json
from isomt.storage.left_out import present
from isomt.storage.tsv_cells import TEXT_MARK
from isomt.study.stored_sentences import sentences_of
from isomt.version_1.contents import evaluations_in

# An experiment may well be named `NA` or `2022`.
_TEXTS = (
    *(key for key in SYSTEM_COLUMNS if key != "seed"),
    "pair",
    "side",
    "scope",
    "section",
    "ways_that_disagree",
)
_COUNTS = ("seed", "layer", "n", "dim", "seeds", "models", "replicates", "cells", "seeds_needed")
_CHOICES = (*SYSTEM_COLUMNS, "pair", "side", "layer")
ARCHIVE = ".tar.gz"
_WAY_OUT = "Run the study to its end."


def _chosen(column: str, value: Any, present: Iterable[Any]) -> str:
    if str(value) not in (names := set(map(str, present))):
        raise IsomtError(f"Among these features: {unknown(column, value, names)}")
    return str(value)


def _side_of(file: Features, chosen: Json) -> str:
    return _chosen("side", chosen.get("side", file.sides[-1]), file.sides)


class StudyResults:
    """The tables are read when first used. docs/outputs.md has their columns."""

    def __init__(self, folder: Path, unpacked: TemporaryDirectory[str] | None = None) -> None:
        self._unpacked = unpacked  # an export's files last as long as this does
        self._folder, self._receipts = folder, Receipts(folder)
        self._contents = read_json(path) if (path := folder / CONTENTS).exists() else None

    def __repr__(self) -> str:
        return f"isomt.load({str(self._folder)!r})"

    def _why_outdated(self, path: Path) -> str | None:
        """A run with named targets may have changed what lies behind it."""
        if not self._contents:
            return None
        if not (receipt := self._receipts.of(self._receipts.name_of(path))):
            return "the last run has not made it"
        if sorted(receipt.inputs) != self._contents["pieces"].get(
            path.stem, sorted(receipt.inputs)
        ):
            return "it is not of the models that the study now has"
        changed = next(self._receipts.changes_behind(path), None)
        return f"{changed} has changed since" if changed else None

    def _current(self, path: Path) -> Path:
        if not path.exists():
            raise IsomtError(f"There is no {path} yet. {_WAY_OUT}")
        if cause := self._why_outdated(path):
            raise IsomtError(f"{path} is out of date: {cause}. {_WAY_OUT}")
        return path

    def require_current(self) -> None:
        for name in ("metrics.tsv", "claims.tsv", "comparisons.tsv"):
            self._current(self._folder / name)

    @property
    def metrics_file(self) -> Path:
        return self._current(self._folder / "metrics.tsv")

    def _table(self, name: str) -> pd.DataFrame:
        types = dict.fromkeys(_TEXTS, "str") | dict.fromkeys(_COUNTS, "Int64")
        types |= dict.fromkeys(("is_final_layer", "survives_correction"), "boolean")
        path = self._current(self._folder / f"{name}.tsv")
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

    @cached_property
    def _features(self) -> list[Json]:
        """Those that exist, each with its labels, its `pair` and its `files`."""
        found = []
        for labels in (
            self._contents["evaluations"] if self._contents else evaluations_in(self.metrics)
        ):
            pairs = labels["pairs"]
            system = f"bi.{pairs[0]}" if labels["system"] == "bi" else labels["system"]
            seed = "imported" if labels["seed"] == "" else f"seed{labels['seed']}"
            model = Path(labels["experiment"], labels["group"], labels["variant"], system, seed)
            folder = self._folder / "features" / model / f"{labels['dev']}.{labels['split']}"
            choices = {pair: [pair] for pair in pairs} | ({POOLED: pairs} if pairs[1:] else {})
            for pair, stacked in choices.items():
                files = [folder / f"{name}.npz" for name in stacked]
                if all(map(Path.exists, files)) and present(files):
                    found.append(labels | {"pair": pair, "files": files})
        return found

    def _only_files(self, chosen: Json) -> list[Features]:
        for column in chosen.keys() - set(_CHOICES):
            raise IsomtError(unknown("column", column, _CHOICES))
        chosen = {"variant": MAIN, "split": "dev"} | chosen
        if not (found := self._features):
            raise IsomtError("This study has no features. An export has them only with --features.")
        for column in _CHOICES[:-2]:
            if not pd.isna(chosen.get(column)):  # as an imported model's seed is
                value = _chosen(column, chosen[column], (entry[column] for entry in found))
                found = [entry for entry in found if str(entry[column]) == value]
        for column in _CHOICES[:-2]:
            if len(values := dict.fromkeys(str(entry[column]) for entry in found)) > 1:
                raise IsomtError(f"Choose {column}= among {', '.join(values)}.")
        return [Features(self._current(path)) for path in found[0]["files"]]

    def features(
        self, *, content: bool = False, before_norm: bool = False, **chosen: Any
    ) -> np.ndarray:
        """The [sentence, dimension] array behind a row of `metrics`, chosen by its columns.

        By default: the main variant, the dev split, and the decoder's last layer. A column with
        only one value may be left out. `pair="all"` stacks the model's pairs. The array's `units`
        say which rows are not independent, and `isomt.estimate` goes by them. `content` leaves out
        special and prompt tokens, and `before_norm` takes the last layer before any final norm.
        """
        files = self._only_files(chosen)
        name = _side_of(files[0], chosen) + "_content" * content
        states = [file[name] for file in files]
        layers = range(states[0].shape[1])
        layer = int(_chosen("layer", chosen.get("layer", layers[-1]), layers))
        if before_norm and layer == layers[-1] and name + BEFORE_NORM in files[0].names:
            states, layer = [file[name + BEFORE_NORM] for file in files], 0
        points = np.concatenate([of_pair[:, layer] for of_pair in states])
        if self._why_outdated(files[0].path.with_name(UNITS_FILE)):
            return StudyFeatures.of(points, None)
        sentences = np.concatenate([file.sentences for file in files])
        return StudyFeatures.of(points, units_of(Documents.beside(files).in_place_of(sentences)))

    def sentences(self, **chosen: Any) -> pd.DataFrame:
        """The `text`, `language` and `document` of each row of `features(**chosen)`."""
        of_states = ("content", "before_norm")
        files = self._only_files({key: chosen[key] for key in chosen.keys() - set(of_states)})
        side = _side_of(files[0], chosen)
        made = self._receipts.of(self._receipts.name_of(files[0].path.with_name(UNITS_FILE)))
        inputs = map(self._receipts.path_of, made.inputs if made else ())
        id_files = [path for path in inputs if path.parent.name == "documents"]
        rows = [sentences_of(file, side, self._folder, id_files) for file in files]
        return pd.concat(rows, ignore_index=True)


def _exported(file: Path) -> StudyResults:
    unpacked = TemporaryDirectory()
    try:
        with tarfile.open(file) as archive:
            archive.extractall(unpacked.name, filter="data")
        (metrics,) = Path(unpacked.name).glob("*/metrics.tsv")
    except (tarfile.TarError, EOFError, zlib.error, BadGzipFile, ValueError):
        raise IsomtError(f"{file} is not a whole study as `isomt export` writes it.") from None
    return StudyResults(metrics.parent, unpacked)


def load(folder: str | PathLike[str]) -> StudyResults:
    """The results of the study in `folder`, such as "results/demo"; or of an exported one."""
    path = Path(folder).expanduser()
    if path.is_file():
        return _exported(path)
    if not ((path / "metrics.tsv").exists() or (path / CONTENTS).exists()):
        studies = [str(found.parent) for found in path.glob("*/metrics.tsv")]
        hint = f"Try {' or '.join(studies)}." if studies else _WAY_OUT
        raise IsomtError(f"There is no {path / 'metrics.tsv'}. {hint}")
    return StudyResults(path)
