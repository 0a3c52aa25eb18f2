import os
from functools import partial

import pytest

from isomt.errors import IsomtError
from isomt.launch.cuda_envs import cuda_twin
from isomt.launch.recovery import Presence
from isomt.launch.scratch import link_to_scratch
from isomt.launch.slurm.queue import require_slurm
from isomt.storage.files import whole_file, whole_folder, write_text
from isomt.storage.store import build_once
from isomt.study.config.site import Site
from isomt.translation.training.ownership import holder, owned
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


@pytest.mark.parametrize("env", ["fairseq", "embed", "transformers"])
def test_cuda_version_picks_a_pinned_build_and_so_another_env(tmp_path, monkeypatch, env):
    monkeypatch.chdir(tmp_path)
    builds = {"12.2": "2.10.*=cuda129*", "14": "2.10.*=cuda130*"}
    for version, build in builds.items():
        twin = cuda_twin(ROOT / f"envs/{env}.yaml", version)
        assert f"  - pytorch={build}\n" in twin.read_text() and "=cpu" not in twin.read_text()
        assert twin.with_suffix(".post-deploy.sh").exists() == (env == "embed")
    assert cuda_twin(ROOT / "envs/report.yaml", "12.6") == ROOT / "envs/report.yaml"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    for whole in (whole_file, whole_folder):
        with pytest.raises(KeyError), whole(tmp_path / "out"):
            raise KeyError
        assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_the_store_builds_once_and_names_a_lock_holder(tmp_path):
    for text in ("first", "second"):
        build_once(tmp_path / "entry", tmp_path / text, partial(write_text, text=text))
    assert (tmp_path / "second").read_text() == "first"
    with owned(tmp_path / "lock", "me", when_busy=pytest.fail):
        assert holder(tmp_path / "lock")["owner"] == "me"
    assert holder(tmp_path / "lock") is None
