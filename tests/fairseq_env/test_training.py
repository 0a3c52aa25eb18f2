import os
import shutil
import signal
from pathlib import Path

import pytest
import torch

from isomt.errors import IsomtError
from isomt.storage.files import read_tsv
from isomt.storage.left_out import LeftOut
from isomt.translation import checkpoints
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.divergence import sign_in_summary
from isomt.translation.training.job import model_folder
from isomt.translation.training.loop import TrainingLoop
from isomt.translation.training.ownership import holder, owned
from isomt.translation.training.selection import CRITERIA, ranked_updates
from isomt.translation.training.settings import Schedule, WeightedTerm
from support.training import TRAINING, interrupt, select
from support.waiting import wait_until


def weights(folder, updates=None):
    return checkpoints.load(folder.weights(updates or folder.finished["updates"]))["model"]


def assert_same_run(folder, unbroken):
    history = unbroken.finished["history"]
    assert folder.finished["history"] == history
    for updates in [None, *(ranked_updates(history, criterion)[0] for criterion in CRITERIA)]:
        torch.testing.assert_close(
            weights(folder, updates), weights(unbroken, updates), rtol=0, atol=0
        )


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["SIGTERM", "SIGKILL", "truncated"])
def test_an_interrupted_run_ends_as_an_unbroken_one(data, trained, tmp_path, capsys, fault):
    epoch = trained.finished["updates"] // 2
    process = data.start(tmp_path, {"save_seconds": 0})
    output = interrupt(process, epoch + 9, signal.SIGTERM if fault == "SIGTERM" else signal.SIGKILL)
    assert ("interrupted at update" in output) == (fault == "SIGTERM")
    assert "hydra" not in output.lower()
    saves = model_folder(tmp_path, data.binaries, TRAINING).numbered("resume")
    newest, previous = list(saves)[:2]
    assert epoch < newest < 2 * epoch and not (tmp_path / "model.json").exists()
    if fault == "truncated":
        saves[newest].write_bytes(saves[newest].read_bytes()[:5000])
    assert_same_run(data.train(tmp_path), trained)
    assert (
        f"resuming from update {previous if fault == 'truncated' else newest}"
        in capsys.readouterr().err
    )


def test_a_signal_during_validation_adds_and_loses_no_candidate(
    data, trained, tmp_path, monkeypatch
):
    def signalled(self, real=TrainingLoop._validate):
        signal.raise_signal(signal.SIGTERM)
        real(self)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(TrainingLoop, "_validate", signalled)
        data.train(tmp_path)
    foreign = model_folder(tmp_path / "other", data.binaries[:1], TRAINING).path
    shutil.copytree(model_folder(tmp_path, data.binaries, TRAINING).path, foreign)
    assert_same_run(data.train(tmp_path), trained)
    with pytest.raises(IsomtError, match="other data or another recipe"):
        data.train(tmp_path / "other", data.binaries[:1])


@pytest.mark.slow
@pytest.mark.parametrize(
    "terms", [[], [WeightedTerm("isotropy", 1, 1.0)]], ids=["split batches", "whole batches"]
)
def test_two_processes_make_the_updates_of_one_even_across_a_resume(
    data, tmp_path, monkeypatch, terms
):
    (tmp_path / "me@lab's scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "me@lab's scratch"))
    recipe = {"update_tokens": 800, "dropout": 0, "max_epochs": 1, "lr": 0.002, "loss_terms": terms}
    alone = data.train(tmp_path / "one", **recipe)
    process = data.start(tmp_path, {"processes": 2, "save_seconds": 0}, **recipe)
    assert "interrupted at update" in interrupt(process, 12, signal.SIGTERM)
    resumed = data.train(tmp_path, **recipe)
    assert (
        resumed.finished["sentences_seen"]
        == alone.finished["sentences_seen"]
        == {"en-ru": 600, "en-de": 200}
    )
    name = "decoder.embed_tokens.weight"
    torch.testing.assert_close(weights(resumed)[name], weights(alone)[name], rtol=0, atol=1e-4)


@pytest.mark.slow
def test_two_processes_share_a_validation(data, tmp_path):
    recipe = {"update_tokens": 800, "max_epochs": None, "max_updates": 0}
    assert "validation BLEU" in data.start(tmp_path, {"processes": 2}, **recipe).communicate()[0]
    shared, alone = (data.train(folder, **recipe) for folder in (tmp_path, tmp_path / "one"))
    assert shared.finished["finished_on"].startswith("2 x CPU, ")
    assert shared.finished["history"] == alone.finished["history"]


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["first", "second", "supervisor"])
def test_when_one_process_dies_all_end_and_free_the_model(data, tmp_path, victim):
    recipe = {"update_tokens": 800, "max_epochs": 999}
    process = data.start(tmp_path, {"processes": 2, "save_seconds": 0}, **recipe)
    next(line for line in process.stdout if line.startswith("saved update"))
    workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    pids = dict(zip(("first", "second", "supervisor"), (*workers, process.pid), strict=True))
    if victim != "supervisor":  # the partner is deaf, as it is while it waits inside NCCL
        os.kill(int(pids["second" if victim == "first" else "first"]), signal.SIGSTOP)
    os.kill(int(pids[victim]), signal.SIGKILL)
    output = process.communicate(timeout=60)[0]
    assert process.returncode != 0 and (victim == "supervisor" or "ending the others" in output)
    wait_until(lambda: holder(next(tmp_path.glob("models/*/lock"))) is None, 10)


@pytest.mark.slow
@pytest.mark.parametrize(("first", "then"), [("fp16", "fp32"), ("fp32", "bf16")])
def test_training_resumes_in_either_precision(data, tmp_path, monkeypatch, first, then):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(TrainingLoop, "_save_weights", lambda _: signal.raise_signal(signal.SIGTERM))
        data.train(tmp_path, job={"precision": first}, max_updates=20)  # stops at its snapshot
    half = data.train(tmp_path, job={"precision": then}, max_updates=20).finished
    full = data.train(tmp_path / "full", max_updates=20).finished
    assert (half["precision"], half["history"][0]["metric"]) == (then, "loss")
    assert half["history"][0]["value"] == pytest.approx(full["history"][0]["value"], rel=0.003)


def test_a_finished_model_is_found_and_keeps_few_files(data, trained, monkeypatch):
    monkeypatch.delattr(TrainingLoop, "run_to_end")
    assert data.train(trained.path.parents[1]) == trained
    assert list(trained.numbered("resume")) == [trained.finished["updates"]]
    assert 10 in trained.numbered("weights")
    assert len(trained.numbered("weights")) <= 3


def test_a_second_trainer_is_refused(data, tmp_path):
    folder = model_folder(tmp_path, data.binaries, TRAINING)
    with (
        owned(folder.lock, "m", pytest.fail),
        pytest.raises(IsomtError, match="being trained already"),
    ):
        data.train(tmp_path)


def test_cuda_without_a_gpu_stops_at_once(data, tmp_path):
    with pytest.raises(IsomtError, match="device: cuda"):
        data.train(tmp_path, job={"device": "cuda"})


@pytest.mark.parametrize(
    ("recipe", "sign", "stopped_at"),
    [
        ({"lr": 1e30}, "its gradient is not finite", 10),
        ({"lr": 10}, "nats a token, where guessing gives 6.6", 50),
        ({"lr": 10, "max_updates": 20}, "where guessing gives", 20),
    ],
)
def test_a_diverged_training_ends_early_and_gives_no_model(
    data, tmp_path, capsys, recipe, sign, stopped_at
):
    summary = data.train(tmp_path, max_epochs=99, **recipe).finished
    assert sign in summary["diverged"] and summary["updates"] == stopped_at
    assert f"Error: m: it diverged by update {stopped_at}" in capsys.readouterr().err
    with pytest.raises(LeftOut, match="m diverged"):
        select(tmp_path)


def test_a_model_that_a_release_stored_is_judged_by_its_validations(trained):
    stored = {key: value for key, value in trained.finished.items() if key != "diverged"}
    assert trained.finished["diverged"] is sign_in_summary(stored, 700) is None
    blown_up = [row | {"value": 206} for row in stored["history"]]
    assert "206.0 nats a token" in sign_in_summary(stored | {"history": blown_up}, 700)


def test_damaged_binaries_are_not_trained_on(data, tmp_path):
    binaries = shutil.copytree(data.binaries[1], tmp_path / "en-de")
    tokens = binaries / "train.en-de.de.bin"
    tokens.write_bytes(bytes(500) + tokens.read_bytes()[500:])
    with pytest.raises(IsomtError, match=r"en-de is cut off or damaged\. It has been removed"):
        data.train(tmp_path, [binaries], tokenizers={"en-de": "13a"})
    assert not binaries.exists() and not list(tmp_path.glob("models/*/*.pt"))


def test_a_save_of_a_later_version_is_not_taken_for_damage(data, tmp_path):
    save = model_folder(tmp_path, data.binaries, TRAINING).resume_point(5)
    save.parent.mkdir(parents=True)
    torch.save({"isomt_format_version": 2}, save)
    with pytest.raises(IsomtError, match="Upgrade isomt"):
        data.train(tmp_path)
    assert save.exists()


def test_matched_controls_stop_where_multi_did(data, trained, tmp_path):
    def control(match):
        job = {"match": match, "matched_to": trained.path.parents[1] / "model.json"}
        once = {"validation": Schedule(None, 9999, 1), "max_epochs": 1}
        return data.train(
            tmp_path, data.binaries[1:], job, tokenizers={"en-de": "13a"}, **once
        ).finished

    assert control("updates")["updates"] == trained.finished["updates"]
    assert control("text")["sentences_seen"] == {
        "en-de": trained.finished["sentences_seen"]["en-de"]
    }


def test_the_untrained_model_is_the_trained_ones_start(data, tmp_path):
    untrained = data.train(tmp_path, max_epochs=None, max_updates=0)
    barely = data.train(tmp_path, max_updates=1, lr=1e-12)
    assert untrained.finished["updates"] == 0
    torch.testing.assert_close(weights(untrained), weights(barely))


def test_selection_takes_an_untrained_model_as_it_is(data, tmp_path):
    untrained = data.train(tmp_path, max_epochs=None, max_updates=0)
    assert select(tmp_path).samefile(untrained.weights(0))


def test_selection_takes_the_mean_over_pairs(tmp_path):
    scores = {
        "bleu": [(9, 1), (4, 7), (5, 5)],
        "chrf": [(9, 9), (1, 1), (2, 2)],
        "loss": [(3, 3), (2, 3), (1, 2), (float("nan"), 0)],
    }
    history = [
        {"updates": updates, "epoch": 1, "pair": pair, "metric": metric, "value": value}
        for metric, rows in scores.items()
        for updates, values in enumerate(rows, 1)
        for pair, value in zip(("en-ru", "en-de"), values, strict=True)
    ]
    folder = ModelFolder(tmp_path / "store")
    folder.finish({"history": history})
    (tmp_path / "model.json").write_text('{"folder": "store", "format_version": 1}')
    for criterion, best in {"bleu": 2, "chrf": 1, "loss": 3}.items():
        folder.weights(best).write_text(criterion)
        assert select(tmp_path, criterion).read_text() == criterion
        assert {
            row["updates"]
            for row in read_tsv(tmp_path / "history.tsv")
            if row["selected"] == "True"
        } == {str(best)}
