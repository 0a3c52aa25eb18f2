"""A model's jobs are done again when their `version` rises, so it must whenever their output moves.

The model is one that a release stored. `outputs-by-version.json` has what each job then wrote.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from isomt.analyses import Place
from isomt.analyses.intervention import Intervention
from isomt.analyses.known import analyses
from isomt.analyses.score_tables import Identity, ScoreTable
from isomt.specs import Direction
from isomt.storage.digests import digest
from isomt.translation.model_files import ModelCard, ModelFiles
from support.text import ROOT

RECORDED = json.loads(Path(__file__).with_name("outputs-by-version.json").read_text())
OF_A_MODEL = {name: job for name, job in analyses().items() if job.place is Place.MODEL}


@pytest.fixture(scope="module")
def offered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ROOT / "tests/released/study-0.2.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    study = folder / "results/tiny"
    model = study / "models/one/ru-zh/main/multi/seed1"
    vocabulary = study / "data/one/ru-zh/vocabularies/multi"
    files = [model / "checkpoint.pt", vocabulary / "sentencepiece.model", vocabulary / "dict.txt"]
    card = ModelCard("m", "fairseq", ["checkpoint", "sentencepiece", "dictionary"])
    directions = [Direction(f"en-{target}", f"<2{target}>") for target in ("ru", "zh")]
    sets = [study / f"corpora/text/{direction.pair}/dev.tsv.zst" for direction in directions]
    return {
        "model": ModelFiles(files, card),
        "pointer": model / "model.json",
        "identity": Identity({"system": "m"}),
        "direction": directions[0],
        "directions": directions,
        "evaluation_set": sets[0],
        "evaluation_sets": sets,
        "intervention": Intervention(1, 1.0, 1),
        "beam": 2,
        "max_loss": 99,
        "sentences_to_check": None,
    }


def numbers_in(path):
    """They depend on the order of rows, and hardly on a CPU's rounding."""
    if path.is_dir():
        return [number for inside in sorted(path.iterdir()) for number in numbers_in(inside)]
    if path.name.endswith("scores.npz"):
        return [row.value for row in ScoreTable.load(path).rows]
    if path.suffix == ".npz":
        arrays = (np.abs(array.ravel().astype(float)) for _, array in sorted(np.load(path).items()))
        weighted = (np.random.RandomState(0).rand(len(array)) @ array for array in arrays)
        return [float(np.log1p(list(weighted)).sum())]
    if path.suffix == ".json":
        floats = []
        json.loads(path.read_text(), parse_float=floats.append, parse_int=floats.append)
        return list(map(float, floats))
    return [int(digest(path.read_text())[:3], 16)]


@pytest.mark.parametrize("name", OF_A_MODEL)
def test_a_job_writes_what_its_version_wrote(offered, tmp_path, name):
    job, places = OF_A_MODEL[name], {"evaluation": "set", "direction": "pair"}
    outputs = {key: tmp_path / output.path.format(**places) for key, output in job.writes.items()}
    job(**{key: offered[key] for key in job.reads}, **outputs)
    numbers = [round(number, 6) for number in numbers_in(tmp_path)]
    key = f"{name}, version {job.version}"
    assert key in RECORDED, f'add to outputs-by-version.json: "{key}": {numbers}'
    assert numbers == pytest.approx(RECORDED[key], rel=1e-5), f"raise the version of {name}"
