"""Training on: under higher limits, and from another model's weights."""

from dataclasses import replace

import pytest
import torch
from tensorboardX.proto.event_pb2 import Event

from isomt.corpus.preparing.binaries import binarise_pair
from isomt.corpus.preparing.settings import VocabularySpec
from isomt.corpus.preparing.vocabulary import load, train_vocabulary
from isomt.storage import bitext
from isomt.translation import checkpoints
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.continuing import Reached
from isomt.translation.training.job import train_model
from isomt.translation.training.settings import Patience, Schedule, Start
from support.text import clean_pairs
from support.training import TRAINING, dev_pairs

OFTEN = {"validation": Schedule(None, 4, 1), "max_epochs": None, "average": 2, "snapshots": [5]}


def weights_in(folder):
    names = ("weights-*.pt", "mean-*.pt")
    paths = (path for name in names for path in folder.path.glob(name))
    return {path.name: checkpoints.load(path)["model"] for path in paths}


@pytest.fixture(scope="module")
def unbroken(data, tmp_path_factory):
    return data.train(tmp_path_factory.mktemp("unbroken"), **OFTEN, max_updates=14)


@pytest.mark.parametrize("first_limit", [8, 10], ids=["at a validation", "between two"])
def test_more_updates_end_as_an_unbroken_run(data, unbroken, tmp_path, capsys, first_limit):
    first = data.train(tmp_path, **OFTEN, max_updates=first_limit)
    before = weights_in(first)
    longer = data.train(tmp_path, **OFTEN, max_updates=14)
    assert f"resuming from update {first_limit}" in capsys.readouterr().err
    assert longer.finished["history"] == unbroken.finished["history"]
    assert longer.finished["snapshots"] == [5, 14]
    torch.testing.assert_close(weights_in(longer), weights_in(unbroken), rtol=0, atol=0)
    torch.testing.assert_close(weights_in(first), before, rtol=0, atol=0)


def test_more_epochs_end_as_an_unbroken_run(data, trained, tmp_path, capsys):
    data.train(tmp_path, max_epochs=1)
    longer = data.train(tmp_path)
    assert "going on from" in capsys.readouterr().err
    assert longer.finished["history"] == trained.finished["history"]
    torch.testing.assert_close(weights_in(longer), weights_in(trained), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("first", "then", "options"),
    [(3, 2, {}), (2, 3, {"lr_scheduler": "cosine"})],
    ids=["a lower limit", "a schedule that the limit stretches"],
)
def test_otherwise_it_starts_anew_and_says_so(data, tmp_path, capsys, first, then, options):
    recipe = {"options": TRAINING.options | options, "warmup_updates": 1}
    data.train(tmp_path, max_updates=first, **recipe)
    data.train(tmp_path, job={"last_pointer": tmp_path / "model.json"}, max_updates=then, **recipe)
    said = capsys.readouterr().err
    assert "training again from the start" in said and "resuming" not in said


@pytest.mark.parametrize(("patience", "goes_on"), [(1, False), (2, True), (3, True)])
def test_a_save_is_taken_only_if_the_new_patience_would_have_reached_it(patience, goes_on):
    history = [
        {"updates": updates, "metric": "loss", "pair": pair, "value": loss}
        for updates, loss in enumerate([5, 6, 4, 7, 8], 1)
        for pair in ("en-ru", "en-de")
    ]
    training = replace(TRAINING, patience=Patience(patience, "loss"))
    assert Reached("", 5, 1, 9, history).is_on_the_way_of(training) == goes_on


def test_the_curves_are_written_as_tensorboard_events(data, tmp_path):
    folder = data.train(tmp_path, job={"tensorboard": tmp_path / "events"}, max_updates=2)
    (file,), logged = (tmp_path / "events").iterdir(), {}
    records = file.read_bytes()
    while records:  # each has its length, a checksum, itself, and another checksum
        end = 12 + int.from_bytes(records[:8], "little")
        event, records = Event.FromString(records[12:end]), records[end + 4 :]
        logged |= {(value.tag, event.step): value.simple_value for value in event.summary.value}
    history = folder.finished["history"]
    expected = {(f"{row['metric']}/{row['pair']}", row["updates"]): row["value"] for row in history}
    assert logged == pytest.approx(expected) and len(logged) == 6


def test_a_new_language_extends_the_vocabulary_and_leaves_the_rest(data, trained, tmp_path):
    start = [trained.weights(trained.finished["updates"]), data.sentencepiece, data.dictionary]
    text, dev, model = tmp_path / "train", tmp_path / "dev", tmp_path / "spm.model"
    bitext.write_pairs(text, clean_pairs("train", "zh", 100))
    bitext.write_pairs(dev, dev_pairs("zh", 2))
    spec = VocabularySpec(600, "unigram", 1, True, "nfkc", 999, ["<2ru>", "<2zh>"], new_sides=[[1]])
    train_vocabulary([text], spec, "size", tmp_path, model, tmp_path / "dict", data.sentencepiece)
    old, new = load(data.sentencepiece), load(model)
    russian, chinese = dev_pairs("ru")[0][1], clean_pairs("train", "zh", 1)[0][1]
    assert new.encode(russian) == old.encode(russian)
    assert len(new.encode(chinese)) < len(old.encode(chinese)) / 2
    assert new.piece_to_id("<2zh>") == len(old) and len(old) not in new.encode("<2zh>")

    binarise_pair("en-zh", text, dev, [], model, ["<2zh>"], tmp_path / "en-zh")
    training = replace(TRAINING, start=Start("fairseq"), max_updates=0, tokenizers={"en-zh": "zh"})
    record = tmp_path / "model.json"
    train_model("m", [tmp_path / "en-zh"], model, training, {}, tmp_path, record, start_files=start)
    before = checkpoints.load(start[0])["model"]
    after = checkpoints.load(ModelFolder.of_record(record).weights(0))["model"]
    assert len(after["decoder.embed_tokens.weight"].unique(dim=0)) == len(new)
    torch.testing.assert_close({name: after[name][: len(before[name])] for name in before}, before)
