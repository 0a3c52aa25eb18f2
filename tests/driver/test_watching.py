"""What a run shows of itself, and `isomt status`."""

import time
from dataclasses import asdict
from pathlib import Path

import pyte
import pytest

from isomt.commands.status import study_status
from isomt.launch.watching import displays
from isomt.launch.watching.models import ModelState, seconds_of_training_left
from isomt.storage.files import write_json
from isomt.study.config.loading import load_study
from isomt.study.forecast import Forecast
from isomt.study.plan.plan import Plan
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.heartbeat import Beat, heartbeat_beside
from support.text import ROOT

CONFIG = ROOT / "config/config.yaml"
MODEL = "wmt-large/{}/main/multi/seed1"


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Plan(load_study([CONFIG]))


def beat(plan, group, age=0):
    state = Beat(0.25, 60_000, {"loss": 2.5, "bleu": 9}, 3 * 3600, time.time() - age)
    write_json(heartbeat_beside(Path(plan.models[MODEL.format(group)].record)), asdict(state))


def test_status_tells_each_state_and_failure_and_writes_nothing(plan, tmp_path):
    beat(plan, "ru-zh")
    beat(plan, "ru-de", age=3600)
    record = Path(plan.models[MODEL.format("ru-uk")].record)
    write_json(record, {"format_version": 1, "folder": "stored"})
    history = [{"updates": 9, "metric": "loss", "value": value} for value in (1.0, 2.0)]
    ModelFolder(record.parent / "stored").finish({"updates": 9, "history": history})
    run = {"summary": "5 of 9 jobs done", "failures": ["- translate: it crashed\n  its.log"]}
    write_json(Path(plan.layout.run_state), run | {"ended": False, "host": "n1", "written": 0})
    files = set(tmp_path.rglob("*"))
    text = " ".join(study_status([CONFIG]).split())
    assert "ru-zh/main/multi/seed1 training 25%, 60,000 updates, best loss 2.50, 3 h left" in text
    assert "ru-de/main/multi/seed1 paused 25%, 60,000 updates, best loss 2.50 wmt" in text
    assert "ru-uk/main/multi/seed1 finished, 9 updates, best loss 1.50" in text
    assert "24 waiting" in text and "on n1 fell silent" in text and "it crashed its.log" in text
    assert set(tmp_path.rglob("*")) == files


def test_the_time_left_counts_the_models_that_wait(plan):
    beat(plan, "ru-zh")
    states = [ModelState.of(plan.models[MODEL.format(group)]) for group in ("ru-zh", "ru-de")]
    assert seconds_of_training_left(states, Forecast(plan)) == pytest.approx((3 + 4) * 3600)


def test_the_footer_stays_below_what_jobs_write_and_leaves_no_trace(monkeypatch):
    screen = pyte.Screen(30, 9)
    terminal = pyte.Stream(screen)
    monkeypatch.setattr(displays, "_write", terminal.feed)
    monkeypatch.setattr("os.get_terminal_size", lambda _: (30, 9))
    footer = displays.Footer()
    for step in range(12):
        terminal.feed(f"job {step}\r\n")
        footer.show([f"{step} done", *["a model " * 9] * (step > 9)])
    shown = [line.strip() for line in screen.display]
    assert shown[:6] == [f"job {step}" for step in range(6, 12)] and shown[7] == "11 done"
    footer.close()
    assert [line.strip() for line in screen.display] == [*shown[:6], "", "", ""]
