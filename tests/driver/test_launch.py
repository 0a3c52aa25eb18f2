import os
import subprocess

import pytest
from snakemake.deployment.conda import Conda
from snakemake.scheduling.job_scheduler import JobScheduler

from isomt.errors import IsomtError
from isomt.files import atomic
from isomt.launch.check import partition_faults
from isomt.launch.patches import keep_one_timer, quote_conda
from isomt.launch.recovery import Presence, require_slurm
from isomt.launch.resources import Resources
from isomt.launch.retries import RetryPolicy
from isomt.launch.scratch import link_to_scratch
from isomt.store import build_once, holder, locked
from isomt.study.site import Site


def attempts(tmp_path, logs, is_training=True):
    """How many attempts are made, when each in turn leaves this log."""
    policy, log = RetryPolicy(), tmp_path / "log"
    for attempt, text in enumerate(logs, 1):
        log.write_text(text)
        if not policy.should_retry(log, attempt, is_training):
            return attempt
    return None


def test_training_is_retried_while_it_advances(tmp_path):
    assert attempts(tmp_path, [f"saved update {n}\n" for n in range(1, 500)]) is None
    assert attempts(tmp_path, ["", "saved update 5\n", "", "saved update 9\n", "", "", ""]) == 6


def test_training_is_given_up_after_two_attempts_without_progress(tmp_path):
    assert attempts(tmp_path, ["crash"] * 9) == 2
    assert attempts(tmp_path, ["saved update 5\n"] * 9) == 3


def test_bad_input_is_not_retried(tmp_path):
    assert attempts(tmp_path, ["saved update 5\nisomt stopped: no GPU\n"] * 9) == 1
    assert attempts(tmp_path, ["killed"] * 9, is_training=False) == 3


def test_requests_follow_size_and_retries_up_to_the_ceilings(tmp_path):
    big = tmp_path / "corpus"
    big.touch()
    os.truncate(big, 2 * 10**9)
    request = Resources(Site(max_memory_gb=10, max_hours=1), "cpu").cpu((1, 1), (10, 5))
    assert [request["mem_mb"](None, [big], n) for n in (1, 2, 3)] == [3000, 6000, 10_000]
    assert [request["runtime"](None, [big], n) for n in (1, 2, 3)] == [20, 40, 60]


def test_gpus_are_requested_whatever_the_device():
    site = Site(gpu_type="a100", gpu_partition="gpu", account="lab")
    on_cpu, on_gpu = (Resources(site, it).gpu(1, 1, lambda _: 4) for it in ("cpu", "cuda"))
    assert on_cpu["gres"](None) == on_gpu["gres"](None) == "gpu:a100:4"
    assert on_gpu["mem_mb"](None, [], 1) == 4000
    assert (on_cpu["processes"](None), on_gpu["processes"](None)) == (1, 4)
    assert (on_cpu["precision"], on_gpu["precision"], on_gpu["slurm_account"]) == (
        "fp32",
        "fp16",
        "lab",
    )


@pytest.mark.parametrize(
    ("site", "fault"),
    [
        ({"gpu_partition": "gpus"}, "did you mean 'gpu'"),
        ({}, "cpu has no 'gpu'"),
        ({"gpu_partition": "gpu", "gpu_type": "h100"}, "has no 'gpu:h100'"),
        ({"gpu_partition": "gpu", "max_hours": 49}, "over the limit of gpu"),
    ],
)
def test_partitions_are_checked(site, fault):
    listing = "cpu*|infinite|(null)\ngpu|2-00:00:00|gpu:a100:4(S:0)\n"
    assert list(partition_faults(Site(gpu_partition="gpu", gpu_type="a100"), listing)) == []
    assert fault in "".join(partition_faults(Site(**site), listing))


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
    other.take_over(tmp_path, on_cluster=True)
    locks = tmp_path / ".snakemake/locks"
    locks.mkdir()
    for number, study in enumerate(("dead", "other")):
        (locks / f"{number}.input.lock").write_text("text.tsv\n")
        (locks / f"{number}.output.lock").write_text(f"results/{study}/metrics.tsv\n")
    successor, _ = Presence("dead"), Presence("other")
    assert sorted(path.name for path in locks.iterdir()) == ["1.input.lock", "1.output.lock"]
    with pytest.raises(IsomtError, match="'other' is running on SLURM"):
        successor.take_over(tmp_path, on_cluster=True)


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
