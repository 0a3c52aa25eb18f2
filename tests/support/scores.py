"""Made-up scores, stored as an analysis stores them."""

from isomt.analyses.geometry import measure_geometry
from isomt.analyses.score_tables import Identity, Row, ScoreTable
from isomt.geometry.documents import UnitFiles
from isomt.inference.claims_table import judge_claims
from isomt.storage.files import write_json
from isomt.storage.frames import read_table
from isomt.translation.model_folder import ModelFolder

_READ_BY_VIEWS = ("quality", "geometry", "likelihood", "history", "sizes", "vocabulary")


def labels_of(system, seed, experiment="e", group="g", variant="main"):
    labels = {"experiment": experiment, "variant": variant, "group": group, "system": system}
    return labels | {"seed": seed, "dev": "text", "split": "dev"}


def save_scores(path, labels, rows, weights=None):
    """`rows` are mappings with the fields of a `Row`. Each file is of its own model by default."""
    ScoreTable(labels, weights or str(path.parent), [Row(**row) for row in rows]).save(path)
    return path


def readings(**files):
    return {name: [] for name in _READ_BY_VIEWS} | files


def judged_claims(folder, overview, files_by_reading):
    outputs = (folder / name for name in ("claims.tsv", "cells.tsv", "verdicts.json"))
    judge_claims(overview, files_by_reading, *outputs)
    return read_table(folder / "claims.tsv")


def measured_geometry(folder, labels, features, record, text, id_files=(), stored_as=None):
    """The score table that the workflow makes of each pair's features."""
    pointer, stored = folder / "pointer.json", folder / (stored_as or folder.name)
    ModelFolder(stored).finish({})
    write_json(pointer, {"folder": stored.name, "format_version": 1})
    outputs = [folder / name for name in ("geometry.npz", "curves.tsv", "units.npz", "plane.tsv")]
    sets, unit_files = [text] * len(features), UnitFiles(list(id_files), [text])
    pairs, paths = list(features), list(features.values())
    measure_geometry(Identity(labels, pointer), pairs, paths, [record], sets, unit_files, *outputs)
    return outputs[0]
