"""From version 1's training text to the names of its stored vocabularies and models."""

import subprocess

import pytest
from pydantic import TypeAdapter

from isomt.corpus.preparing.binaries import binarise_pair
from isomt.corpus.preparing.settings import VocabularySpec
from isomt.corpus.preparing.vocabulary import train_vocabulary
from isomt.storage.files import read_json
from isomt.translation.training.job import model_folder
from isomt.translation.training.settings import Training
from support.text import ROOT


@pytest.mark.parametrize(
    ("system", "size", "reserved", "tagged"),
    [("multi", 900, ["<2ru>", "<2zh>"], True), ("bi.en-ru", 700, ["<2ru:second>", "<2ru>"], False)],
)
def test_the_same_text_and_recipe_find_the_stored_model(tmp_path, system, size, reserved, tagged):
    subprocess.run(["tar", "-C", tmp_path, "-xf", ROOT / "tests/released/study.tar.xz"], check=True)
    results = tmp_path / "results/tiny"
    record = read_json(results / f"models/one/ru-zh/main/{system}/seed1/model.json")
    recipe, entries = record["lineage"]["recipe"], set(results.glob("store/*/*"))
    texts = {pair: results / f"data/one/ru-zh/{pair}/train.tsv.zst" for pair in recipe["pairs"]}
    spec = VocabularySpec(size, "unigram", 0.98, True, "identity", 400_000, reserved)
    pieces = tmp_path / "pieces"
    train_vocabulary(
        [*texts.values()], spec, "", results / "store", pieces, tmp_path / "dictionary"
    )
    assert set(results.glob("store/*/*")) == entries
    for pair, text in texts.items():
        tags, dev = [f"<2{pair[3:]}>"] * tagged, results / f"corpora/text/{pair}/dev.tsv.zst"
        binarise_pair(pair, text, dev, [], pieces, tags, tmp_path / pair, max_validation=8)
    training = TypeAdapter(Training).validate_python(recipe)
    folder = model_folder(results / "store", [tmp_path / pair for pair in texts], training)
    assert folder.is_finished and record["folder"].endswith(folder.path.name)
