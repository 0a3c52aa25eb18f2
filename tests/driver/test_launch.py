import os
import subprocess

import pytest
from snakemake.deployment.conda import Conda
from snakemake.scheduling.job_scheduler import JobScheduler

from isomt.errors import IsomtError
from isomt.files import atomic
from isomt.launch.cuda_envs import cuda_twin
from isomt.launch.patches import keep_one_timer, quote_conda
from isomt.launch.recovery import Presence
from isomt.launch.scratch import link_to_scratch
from isomt.launch.slurm.queue import require_slurm
from isomt.store import build_once, holder, locked
from isomt.study.site import Site
from support.text import ROOT


def test_scratch_takes_results_and_caches_but_hides_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    site = Site(scratch=str(tmp_path / "big disk"))
    link_to_scratch(site, "new")
    assert (tmp_path / "results/new").resolve() == tmp_path / "big disk/results/new"
    assert (tmp_path / "cache").resolve() == tmp_path / "big disk/cache"
    (tmp_path / "results/old").mkdir()
    (tmp_path / "results/old/metrics.tsv").touch()
    with pytest.raises(IsomtError, match="Move what you want to keep"):
        link_to_scratch(site, "old")


def test_a_stale_lock_is_cleared_beside_another_live_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    other = Presence("other")
    other.take_over(tmp_path, adopt=set)
    locks = tmp_path / ".snakemake/locks"
    locks.mkdir()
    for number, study in enumerate(("dead", "other")):
        (locks / f"{number}.input.lock").write_text("text.tsv\n")
        (locks / f"{number}.output.lock").write_text(f"results/{study}/metrics.tsv\n")
    successor, _ = Presence("dead"), Presence("other")
    assert sorted(path.name for path in locks.iterdir()) == ["1.input.lock", "1.output.lock"]
    with pytest.raises(IsomtError, match="'other' is running on SLURM"):
        successor.take_over(tmp_path, adopt=set)


def test_a_machine_without_slurm_is_named_as_such(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(IsomtError, match=r"SLURM does not answer .*squeue"):
        require_slurm()


def test_many_finished_jobs_leave_the_scheduler_one_timer(monkeypatch):
    clock, timers = [0.0], []
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    monkeypatch.setattr("threading.Timer.start", lambda timer: timers.append(timer))
    scheduler_class = type("Patched", (JobScheduler,), {})
    keep_one_timer(scheduler_class)
    scheduler = object.__new__(scheduler_class)
    for clock[0] in (0, 0.1, 0.9, 1, 1.5):
        scheduler._schedule_reevalutation(1)
    assert len(timers) == 2


def test_an_env_is_activated_by_a_conda_whose_path_has_a_space(tmp_path):
    conda_class = type("Patched", (Conda,), {})
    quote_conda(conda_class)
    conda = object.__new__(conda_class)
    conda.prefix_path = tmp_path / "my home"
    (conda.prefix_path / "bin").mkdir(parents=True)
    (conda.prefix_path / "bin/activate").write_text('ACTIVE="$1"')
    command = conda.shellcmd("my env", 'echo "$ACTIVE"')
    assert subprocess.check_output(["bash", "-c", command], text=True) == "my env\n"


@pytest.mark.parametrize("env", ["fairseq", "embed", "transformers"])
def test_cuda_version_picks_a_pinned_build_and_so_another_env(tmp_path, monkeypatch, env):
    monkeypatch.chdir(tmp_path)
    builds = {"11.8": "2.5.*=cuda118*", "12.2": "2.10.*=cuda129*", "14": "2.10.*=cuda130*"}
    for version, build in builds.items():
        twin = cuda_twin(ROOT / f"envs/{env}.yaml", version)
        assert f"  - pytorch={build}\n" in twin.read_text() and "=cpu" not in twin.read_text()
        assert twin.with_suffix(".post-deploy.sh").exists() == (env == "embed")
    assert cuda_twin(ROOT / "envs/report.yaml", "12.6") == ROOT / "envs/report.yaml"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(ZeroDivisionError), atomic(tmp_path / "out") as partial:
        partial.write_text(str(1 / 0))
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("out", "old")]


def test_the_store_builds_once_and_names_a_lock_holder(tmp_path):
    for text in ("first", "second"):
        build_once(tmp_path / "entry", tmp_path / text, lambda path, it=text: path.write_text(it))
    assert (tmp_path / "second").read_text() == "first"
    with locked(tmp_path / "lock", "me"):
        assert holder(tmp_path / "lock")["owner"] == "me"
    assert holder(tmp_path / "lock") is None
