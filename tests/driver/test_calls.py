"""From a rule's names to a function's parameters, through a real shell."""

import os
import subprocess
import sys
from dataclasses import field, make_dataclass, replace
from pathlib import Path
from types import SimpleNamespace

from snakemake.iocontainers import Namedlist
from snakemake.utils import format as format_command

from isomt.launch.calls import SCRIPT_VARIABLE, Calls, command
from isomt.specs import canonical
from isomt.storage import store
from isomt.storage.files import read_tsv
from isomt.study.config.recipes import Recipe
from isomt.translation.training.settings import Training
from support.text import ROOT

NASTY = "a 'b' \"c\" $HOME `d` {e} \\n ; * да"


def run_rule(folder, function, inputs, outputs):
    inputs, outputs = (Namedlist(fromdict=files) for files in (inputs, outputs))
    params = Calls("study").params(function, "report")
    params["jobs"] = params["jobs"]({}, inputs, outputs)
    shell = format_command(command(), params=SimpleNamespace(**params), log="the log")
    environment = os.environ | {SCRIPT_VARIABLE: str(ROOT / "workflow/scripts/run_job.py")}
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    (folder / "job.sh").write_text(shell)
    return subprocess.run(["bash", "job.sh"], cwd=folder, env=environment).returncode


def test_text_stays_text_and_a_long_list_of_files_fits(tmp_path):
    (tmp_path / NASTY).write_text("column\nvalue\n")
    inputs = {"pieces": [NASTY] * 9000, "after": ["no parameter"]}
    assert run_rule(tmp_path, "report.joining:join_tables", inputs, {"output": "out"}) == 0
    assert read_tsv(tmp_path / "out") == [{"column": "value"}] * 9000


def test_a_misspelt_name_is_an_error(tmp_path):
    assert run_rule(tmp_path, "report.joining:join_tables", {"piece": []}, {"output": "out"})
    assert "piece\n  Unexpected keyword argument" in (tmp_path / "the log").read_text()


def test_a_new_setting_changes_the_key_only_where_it_is_used(tmp_path, monkeypatch):
    def key(training):
        return store.entry(tmp_path, "models", [training]).name

    today = Recipe(max_epochs=1).training(1, {}, 1.0)
    new_fields = [("tag", str, "source"), ("layers", list, field(default_factory=list))]
    later = make_dataclass("Training", new_fields, bases=(Training,), frozen=True)(**vars(today))
    assert key(later) == key(today) == key(replace(today, clip_norm=0))
    assert key(replace(later, tag="decoder")) != key(today)
    spread = Recipe(max_epochs=1, isotropy_weight=1).training(1, {}, 1.0)
    assert canonical(spread)["loss_terms"] == [{"name": "isotropy", "version": 1, "weight": 1.0}]
    before = key(today)
    monkeypatch.setitem(store.KEY_VERSIONS, "models", 2)
    assert key(today) != before
