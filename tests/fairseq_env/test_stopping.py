"""`patience` and `average`, on validations whose scores are given."""

import signal

import pytest
import torch

from isomt.storage.files import read_tsv
from isomt.translation import checkpoints
from isomt.translation.training.loop import TrainingLoop
from isomt.translation.training.selection import validations_since_best
from isomt.translation.training.settings import Patience, Schedule
from isomt.translation.training.validation import Validator
from support.training import select

# By update. BLEU is best at 4, and the loss falls throughout.
BLEU = {2: 5, 4: 9, 6: 7, 8: 8, 10: 1, 12: 20}
RECIPE = {"max_updates": 12, "validation": Schedule(None, 2, 1), "snapshots": list(BLEU)}


@pytest.fixture(autouse=True)
def given_scores(monkeypatch):
    def validate(loop, real=TrainingLoop._validate):
        updates = loop.progress.updates
        scores = {"en-ru": {"bleu": BLEU[updates], "chrf": 0, "loss": 1 / updates}}
        monkeypatch.setattr(Validator, "scores", lambda *_: scores)
        real(loop)

    monkeypatch.setattr(TrainingLoop, "_validate", validate)


@pytest.mark.parametrize(
    ("patience", "updates", "cause"),
    [(Patience(2, "bleu"), 8, "patience"), (Patience(1, "loss"), 12, "limit")],
)
def test_training_ends_when_its_criterion_stops_improving(data, tmp_path, patience, updates, cause):
    summary = data.train(tmp_path, **RECIPE, patience=patience).finished
    assert (summary["updates"], summary["stopped_by"]) == (updates, cause)


def test_a_model_whose_bleu_is_still_zero_trains_on():
    history = [{"updates": updates, "metric": "bleu", "value": 0.0} for updates in range(9)]
    assert validations_since_best(history, "bleu") == 0


def selected_weights(store, criterion):
    return checkpoints.load(select(store, criterion))["model"]


def test_the_selected_weights_are_the_mean_of_the_best_by_any_criterion(data, tmp_path):
    folder = data.train(tmp_path, **RECIPE, patience=Patience(3, "bleu"), average=2)
    for criterion, best in {"loss": (10, 8), "bleu": (4, 8)}.items():
        first, second = (checkpoints.load(folder.weights(updates))["model"] for updates in best)
        expected = {name: (first[name] + second[name]) / 2 for name in first}
        torch.testing.assert_close(selected_weights(tmp_path, criterion), expected)
    rows = [row for row in read_tsv(tmp_path / "history.tsv") if row["metric"] == "bleu"]
    assert [row["updates"] for row in rows if row["averaged"] == "True"] == ["4", "8"]
    assert [row["updates"] for row in rows if row["selected"] == "True"] == ["4"]


def test_an_interruption_changes_neither_the_end_nor_the_mean(data, tmp_path, monkeypatch):
    recipe = RECIPE | {"snapshots": [], "patience": Patience(3, "bleu"), "average": 3}
    data.train(tmp_path / "unbroken", **recipe)

    def step(loop, real=TrainingLoop._step):
        real(loop)
        if loop.progress.updates == 7:
            signal.raise_signal(signal.SIGTERM)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(TrainingLoop, "_step", step)
        data.train(tmp_path, **recipe)
    folder = data.train(tmp_path, **recipe)
    assert list(folder.numbered("weights")) == [10, 8, 6, 4]  # so that it can be continued
    resumed, unbroken = (
        selected_weights(path, "bleu") for path in (tmp_path, tmp_path / "unbroken")
    )
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)
