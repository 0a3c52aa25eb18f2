"""Which failures are tried again, and what the next attempt asks for."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from snakemake.jobs import Wildcards

from isomt.launch.failures import list_failures
from isomt.launch.resources import Resources
from isomt.launch.retries import Cause, Ending, RetryPolicy
from isomt.launch.slurm import endings
from isomt.launch.slurm.queue import QueuedJob
from isomt.study.config.site import Site

WILDCARDS = ("one",)


def queued(state, reason="None", partition="gpu"):
    return QueuedJob("7", state, "node3", partition, reason, "isomt_x", ".")


def ended(state, slurm_log=""):
    return endings.of_ended_job(queued(state), slurm_log)


class Attempts:
    def __init__(self, folder):
        self.policy, self.log = RetryPolicy(), folder / "log"
        self.job = SimpleNamespace(
            rule=SimpleNamespace(name="train_model"),
            wildcards=WILDCARDS,
            log=[self.log],
            resources={"gres": "gpu:1"},
            attempt=0,
            is_group=lambda: False,
        )

    def fail(self, log=None, ending=None):
        """Whether it is tried again. Without a log, the job never started."""
        self.job.attempt += 1
        self.policy.note_submission(self.job)
        if log is not None:
            self.log.write_text(log)
            os.utime(self.log, (self.job.attempt, self.job.attempt))
        if ending:
            self.policy.note_ending(self.job, ending)
        return self.policy.should_retry(self.job)

    def made(self, logs, ending=None):
        return next((self.job.attempt for log in logs if not self.fail(log, ending)), None)


@pytest.fixture
def attempts(tmp_path):
    return Attempts(tmp_path)


@pytest.mark.parametrize(
    ("logs", "state", "made"),
    [
        ([f"saved update {n}\n" for n in range(1, 500)], "TIMEOUT", None),
        (["", "saved update 5\n", "", "saved update 9\n", "", "", ""], None, 6),
        (["crash"] * 9, None, 2),
        (["saved update 5\n"] * 9, "FAILED", 3),
        (["saved update 5\nisomt stopped: no text\n"] * 9, "FAILED", 1),
        ([None] * 99, "PREEMPTED", 20),
        (["isomt found a faulty node: no GPU\n"] * 9, "FAILED", 4),
        (["isomt found a faulty node: no GPU\n"] * 9, None, 1),
    ],
)
def test_how_often_training_is_tried(attempts, logs, state, made):
    assert attempts.made(logs, state and ended(state)) == made


def test_other_jobs_get_three_attempts(attempts):
    attempts.job.rule.name = "translate"
    assert attempts.made(["killed"] * 9) == 3


def test_a_job_that_could_not_even_write_its_log_is_put_down_to_the_disk(attempts, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", lambda dir: Path("/dev/full").open("wb"))  # noqa: SIM115
    assert not attempts.fail("", ended("FAILED"))
    assert "the disk is full" in list_failures([attempts.job], attempts.policy)


def test_an_earlier_runs_log_is_not_believed(attempts):
    attempts.log.write_text("isomt stopped: mended since\n")
    assert attempts.fail(None, ended("FAILED"))


def test_bad_nodes_are_avoided_unless_no_other_is_left(attempts):
    assert attempts.fail("RuntimeError: CUDA error: uncorrectable ECC error", ended("FAILED"))
    flags = Site(exclude="old[1-4]").queue("gpu").further_flags(attempts.policy.bad_nodes)
    assert flags == ["--exclude=old[1-4],node3"]
    refusal = endings.of_refused_job("Requested node configuration is not available")
    assert attempts.fail(None, refusal) and attempts.policy.bad_nodes == []
    assert not attempts.fail(None, refusal)
    assert "not available Run `isomt check`" in list_failures([attempts.job], attempts.policy)


@pytest.mark.parametrize(
    ("log", "ending", "memory", "minutes"),
    [
        ("", ended("TIMEOUT"), [3000, 3000], [40, 60]),
        ("", ended("PREEMPTED"), [3000, 3000], [20, 20]),
        ("crash", ended("FAILED"), [3000, 3000], [20, 20]),
        ("torch.OutOfMemoryError: CUDA out of memory", ended("FAILED"), [3000, 3000], [20, 20]),
        ("", ended("OUT_OF_MEMORY"), [6000, 10_000], [20, 20]),
        ("", ended("FAILED", "Detected 1 oom_kill event"), [6000, 10_000], [20, 20]),
        ("numpy._ArrayMemoryError: Unable to", ended("FAILED"), [6000, 10_000], [20, 20]),
    ],
)
def test_only_what_ran_short_is_doubled(attempts, tmp_path, log, ending, memory, minutes):
    (tmp_path / "corpus").touch()
    os.truncate(tmp_path / "corpus", 2 * 10**9)
    site = Site(cpu_max_memory_gb=10, cpu_max_hours=1)
    request = Resources(site, "cpu", attempts.policy).cpu((1, 1), (10, 5))
    job = WILDCARDS, [tmp_path / "corpus"], "train_model"
    for expected in zip(memory, minutes, strict=True):
        attempts.fail(log, ending)
        assert (request["mem_mb"](*job), request["runtime"](*job)) == expected


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (None, Cause.INTERRUPTED),
        (queued("PENDING", "launch failed requeued held"), Cause.INTERRUPTED),
        (queued("PENDING", "PartitionTimeLimit"), Cause.REFUSED),
        (queued("PENDING", "QOSMaxWallDurationPerJobLimit"), Cause.REFUSED),
        (queued("PENDING", "PartitionTimeLimit", "short,long"), None),
        (queued("PENDING", "QOSMaxJobsPerUserLimit"), None),
        (queued("PENDING", "JobHeldUser"), None),
        (queued("SUSPENDED"), None),
    ],
)
def test_a_job_that_would_be_waited_for_for_ever(job, cause):
    assert getattr(endings.of_stuck_job(job), "cause", None) is cause


def test_a_busy_controller_is_no_refusal():
    said = "sbatch failed: Socket timed out on send/recv\n sbatch call: sbatch ..."
    expected = Ending(Cause.INTERRUPTED, "sbatch failed: Socket timed out on send/recv")
    assert endings.of_refused_job(said) == expected


@pytest.mark.parametrize(
    ("limit", "is_full"),
    [
        ("QOSMaxWallDurationPerJobLimit", False),
        ("QOSMinGRES", False),
        ("AssocGrpCPUMinutesLimit", False),
        ("QOSMaxSubmitJobPerUserLimit", True),
        ("AssocGrpSubmitJobsLimit", True),
    ],
)
def test_of_accountings_refusals_only_a_full_queue_passes(limit, is_full):
    said = (
        f"sbatch: error: {limit}\nsbatch: error: Batch job submission failed: Job violates "
        "accounting/QOS policy (job submit limit, user's size and/or time limits)"
    )
    assert endings.is_at_the_submit_limit(said) == is_full
    assert (endings.of_refused_job(said).cause is Cause.REFUSED) != is_full


def test_a_group_is_judged_by_all_its_logs_and_all_its_jobs_ask_for_more(tmp_path):
    policy, rules = RetryPolicy(), ("translate", "dump_features")
    jobs = [
        SimpleNamespace(
            rule=SimpleNamespace(name=name),
            wildcards=Wildcards(fromdict={"model": "m"}),
            log=[tmp_path / name],
        )
        for name in rules
    ]
    group = type("Group", (), {"jobs": jobs, "resources": {}, "is_group": lambda _: True})()
    for group.attempt, said in enumerate(["MemoryError", "isomt stopped: too long"], 1):
        policy.note_submission(group)
        (tmp_path / "translate").write_text(said)
        os.utime(tmp_path / "translate", (group.attempt, group.attempt))
        assert policy.should_retry(group) == (group.attempt == 1)
    assert [policy.count(name, ["m"], Cause.OUT_OF_MEMORY) for name in rules] == [1, 1]
    assert "evaluating m: too long" in list_failures([group], policy)
