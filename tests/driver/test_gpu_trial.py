"""The trial's bookkeeping, with small scripts for pieces and a clock that only they move."""

import gzip
import sys

import pytest

from isomt.errors import IsomtError
from isomt.study.config.loading import load_study
from isomt.study.plan.trained import trained_models
from support.text import ROOT
from trial import recipe
from trial.calls import Call
from trial.corpus import read_split, require_files
from trial.state import Piece, Trial, one_call_at_a_time
from trial.table import table

PRELUDE = """
import pathlib, signal, sys, time
def spend(seconds):
    with open("clock", "ab") as clock:
        clock.write(b"." * seconds)
"""
# Each start is an epoch of 100 seconds, which only SIGTERM saves. The third start finishes.
TRAINING = """
saved = pathlib.Path("saved")
epoch = 1 + (int(saved.read_text()) if saved.exists() else 0)
signal.signal(signal.SIGTERM, lambda *_: (saved.write_text(str(epoch)), sys.exit(143)))
print("result: epoch", epoch, flush=True)
if epoch < 3:
    spend(100)
    time.sleep(60)
"""


def piece(name, code, allowance=50, **more):
    return Piece(name, [sys.executable, "-c", PRELUDE + code], allowance, "^result.*", **more)


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Makes one call; gives each piece's state and result as the table has them, and its text."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clock").touch()

    def clock():
        return (tmp_path / "clock").stat().st_size

    def run(pieces, seconds=100, retry=False, cancel_at=float("inf")):
        trial = Trial(tmp_path, "GPU trial on a card", pieces)
        if retry:
            trial.forget_failures()
        Call(trial, clock() + seconds, lambda: clock() >= cancel_at, clock=clock).run()
        text = table(trial)
        rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.split("\n")[4:-3]]
        return {name: (state, result) for name, state, _, result in rows if name}, text

    return run


def test_a_training_goes_on_from_call_to_call_and_nothing_runs_twice(call, tmp_path):
    pieces = [
        piece("first", "pathlib.Path('once').touch(exist_ok=False); print('result: a\\tb')"),
        piece("train", TRAINING, 1000, resumes=True),
        piece("score", "print('result: scored')", needs="train"),
    ]
    for epoch in (1, 2):
        rows, text = call(pieces)
        assert rows["train"] == ("paused", f"result: epoch {epoch}")
        assert rows["score"] == ("waiting", "") and "Call the same command again" in text
    rows, text = call(pieces)
    assert rows == {
        "first": ("done", "result: a; b"),
        "train": ("done", "result: epoch 3"),
        "score": ("done", "result: scored"),
    }
    assert text.startswith("GPU trial on a card\n") and "no need to call again" in text


def test_a_training_whose_allowance_runs_out_is_saved_and_scored(call):
    score = piece("score", "print('result: of epoch', open('saved').read())", needs="train")
    pieces = [piece("train", TRAINING, 150, resumes=True), score]
    call(pieces)
    rows, text = call(pieces, seconds=500)
    assert rows["train"][0] == "out of time" and rows["score"] == ("done", "result: of epoch 2")
    assert "no need to call again" in text


def test_a_failure_stops_only_what_needs_it_and_can_be_retried(call, tmp_path):
    pieces = [
        piece("broken", "open('mended')"),
        piece("child", "", needs="broken"),
        piece("grandchild", "", needs="child"),
        piece("endless", "print('result: half', flush=True); spend(900); time.sleep(60)"),
        piece("sound", "print('result: fine')"),
    ]
    rows, text = call(pieces, seconds=1000)
    assert rows["broken"][0] == "failed" and "FileNotFoundError" in rows["broken"][1]
    assert rows["child"] == rows["grandchild"] == ("not run", "needs broken")
    assert rows["endless"] == ("out of time", "result: half") and rows["sound"][0] == "done"
    assert f"log: {tmp_path}/logs/broken.log" in text and "without broken, endless" in text
    (tmp_path / "mended").touch()
    assert call(pieces, seconds=1000)[0] == rows
    assert call(pieces, seconds=1000, retry=True)[0]["grandchild"][0] == "done"


def test_a_piece_that_cannot_resume_waits_for_a_call_with_room(call):
    pieces = [piece("first", "spend(40)"), piece("second", "", allowance=70)]
    assert call(pieces)[0]["second"][0] == "waiting"
    assert call(pieces)[0]["second"][0] == "done"


def test_a_cancelled_call_fails_nothing(call):
    pieces = [piece("benchmark", "spend(1); time.sleep(60)"), piece("next", "")]
    rows, text = call(pieces, cancel_at=1)
    assert rows["benchmark"] == rows["next"] == ("waiting", "") and "command again" in text


def test_time_left_over_is_shared_among_the_later_pieces(call, tmp_path):
    pieces = [piece("quick", "spend(20)", 100), piece("a", "", 100), piece("b", "", 300)]
    call(pieces)
    trial = Trial(tmp_path, "GPU trial on a card", pieces)
    assert [trial.allowance(later) for later in trial.to_do()] == pytest.approx([120, 360])


def test_a_folder_takes_one_machine_and_one_call(tmp_path):
    Trial(tmp_path, "a rehearsal", []).save()
    with pytest.raises(IsomtError, match="was begun as 'a rehearsal'"):
        Trial(tmp_path, "a card", [])
    with (
        one_call_at_a_time(tmp_path),
        pytest.raises(IsomtError, match="Another call"),
        one_call_at_a_time(tmp_path),
    ):
        pytest.fail("both calls have the folder")


def test_the_corpus_is_repaired_and_missing_files_are_named(tmp_path):
    for language, text in {"en": "A dog.\n", "de": "Ein\tHund.\n", "cs": "Pes.\nPes.\n"}.items():
        (tmp_path / f"val.{language}.gz").write_bytes(gzip.compress(text.encode()))
    assert read_split(tmp_path, "dev", "en-de") == [("A dog.", "Ein Hund.")]
    with pytest.raises(IsomtError, match="has 1 lines"):
        read_split(tmp_path, "dev", "en-cs")
    with pytest.raises(IsomtError, match=r"train\.de\.gz, train\.en\.gz\. Name their folder"):
        require_files(tmp_path)


def test_the_models_are_those_that_the_papers_config_would_plan():
    group = {"groups": {"de-cs": recipe.PAIRS}, "experiments": {}}
    for name in ("wmt-large", "wmt-small", "ted"):
        group["experiments"][name] = {"groups": ["ru-zh", "ru-de", "ru-uk"]}
    group["experiments"]["trial"] = {"corpus": "ted", "recipe": "iwslt", "groups": ["de-cs"]}
    study = load_study([ROOT / "config/config.yaml"], group)
    planned = {model.pairs: model for model in trained_models(study, "trial")}
    assert len(planned) == len(recipe.MODELS)
    for model in recipe.MODELS:
        papers = planned[tuple(model.pairs)]
        assert model.training(rehearse=False) == papers.training
        assert model.vocabulary(rehearse=False) == papers.vocabulary.spec
        assert list(map(model.direction, model.pairs)) == papers.directions
        assert (papers.recipe.select_by, papers.settings.beam) == (recipe.SELECT_BY, recipe.BEAM)
