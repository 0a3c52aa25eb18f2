"""What a real cluster does to jobs. The jobs are the tiny study's, most of them translations."""

import pytest

from support.cluster import SITE, rule_of, running_cluster, why_unavailable
from support.cluster_runs import TRANSLATION, finish, start
from support.waiting import wait_until

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason=why_unavailable())

FATES = {
    "pre-empted": TRANSLATION("multi", "en-ru"),
    "vanished": "results/tiny/scores/one/ru-zh/main/multi/seed1/text.dev/geometry.scores.npz",
    "bad node": TRANSLATION("bi.en-ru", "en-ru"),
    "memory": TRANSLATION("bi.en-zh", "en-zh"),
}
# Put before the real job: its first attempt leaves its id, then meets its fate.
FIRST_ATTEMPT = f"""
import io, json, os, sys, time
from pathlib import Path
from isomt.errors import NodeError
from isomt.jobs.messages import stop_on_error

sys.stdin = io.StringIO(arguments := sys.stdin.read())
outputs = json.loads(arguments)[0]["outputs"].values()
(fate,) = (fate for fate, output in {FATES!r}.items() if output in outputs)
if not Path(fate).exists():
    Path(fate).write_text(os.environ["SLURM_JOB_ID"])
    if fate == "memory":
        raise MemoryError
    if fate == "bad node":
        with stop_on_error():
            raise NodeError("no GPU answers")
    time.sleep(600)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("slurm"), ("accelerated", "spare")) as cluster:
        yield cluster


@pytest.fixture
def project(project, cluster):
    project.use_mock_gpus(SITE)
    cluster.log_in(project)
    cluster.overlook_earlier_jobs()
    return project


def first_attempt(project, fate):
    return wait_until(lambda: (mark := project.folder / fate).exists() and mark.read_text())


def test_each_ending_gets_its_own_next_attempt(cluster, project):
    expected = {fate: (project.folder / path).read_bytes() for fate, path in FATES.items()}
    project.edit(
        "workflow/scripts/run_job.py",
        "from isomt.jobs.running",
        f"{FIRST_ATTEMPT}from isomt.jobs.running",
    )
    project.edit("profiles/site.yaml", "\n", "\ngpu_constraint: volta\ngpu_flags: --nice=7\n", 1)
    run = start(project, *FATES.values(), "--force")
    ids = {fate: first_attempt(project, fate) for fate in FATES}
    first = {fate: job for fate in FATES for job in cluster.jobs() if job["id"] == ids[fate]}
    # On the same node, these two would be pre-empted before they had failed.
    wait_until(
        lambda: {ids["memory"], ids["bad node"]} <= {job["id"] for job in cluster.jobs("FAILED")}
    )
    cluster.pre_empt(first["pre-empted"]["node"])

    def completed():
        by_rule = {job["rule"]: job for job in cluster.jobs("COMPLETED")}
        return {fate: by_rule[job["rule"]] for fate, job in first.items() if job["rule"] in by_rule}

    wait_until(lambda: len(completed()) == len(FATES) - 1)
    last = completed()
    described = cluster.call("scontrol", "show", "job", last["memory"]["id"])
    cluster.lose_all_jobs()
    output = finish(project, run)
    assert "it was pre-empted" in output and output.count("vanished from the queue") == 1
    assert {fate: (project.folder / path).read_bytes() for fate, path in FATES.items()} == expected
    last |= completed()
    assert last["bad node"]["node"] != first["bad node"]["node"]
    doubled = [fate for fate in FATES if last[fate]["memory"] != first[fate]["memory"]]
    assert doubled == ["memory"]
    assert {job["needs"] for job in last.values() if job["partition"] == "gpu"} == {"volta"}
    assert "Nice=7" in described


def test_a_job_keeps_its_place_and_its_result_when_snakemake_dies(cluster, project):
    def kill_once_it_says(words, run):
        wait_until(lambda: words in (project.folder / "log").read_text())
        wait_until(lambda: list(project.folder.glob(".snakemake/incomplete/*")))
        run.kill()
        run.wait()

    output = project.folder / FATES["memory"]
    output.unlink()
    cluster.call("scontrol", "update", "partition=gpu", "state=down")
    kill_once_it_says("has been submitted", start(project, FATES["memory"]))
    (job,) = cluster.jobs("PENDING")
    kill_once_it_says(f"earlier run's SLURM jobs: {job['id']}", start(project, FATES["memory"]))
    cluster.call("scontrol", "update", "partition=gpu", "state=up")
    wait_until(lambda: not cluster.active())
    assert [(each["id"], each["state"]) for each in cluster.jobs()] == [(job["id"], "COMPLETED")]
    cluster.lose_all_jobs()
    wait_until(lambda: cluster.call("sinfo"))
    finish(project, start(project, FATES["memory"]))
    assert output.exists() and not cluster.jobs()
    assert "Nothing to be done" in project.run("-n", FATES["memory"])


def test_a_job_with_outdated_settings_is_not_taken_on(cluster, project):
    (project.folder / FATES["memory"]).unlink()
    cluster.call("scontrol", "update", "partition=gpu", "state=down")
    run = start(project, FATES["memory"])
    wait_until(lambda: list(project.folder.glob(".snakemake/isomt/jobs/*.json")))
    run.kill()
    run.wait()
    project.configure(experiments__one__beam=1)
    run = start(project, FATES["memory"])
    wait_until(lambda: len(cluster.jobs()) == 2)
    cluster.call("scontrol", "update", "partition=gpu", "state=up")
    finish(project, run)
    assert [job["state"] for job in cluster.jobs()] == ["CANCELLED", "COMPLETED"]


def test_a_lookup_takes_no_gpu_and_a_job_past_a_limit_is_not_waited_for(cluster, project):
    (record,) = project.records("one/ru-zh/main/multi/seed1")
    cluster.call("scontrol", "update", "partition=gpu", "maxtime=5")
    try:
        checked = project.call("isomt", "check", "study.yaml", status=2)
        run = start(project, record, FATES["memory"], "--force")
        failures = finish(project, run, status=1).split("1 job failed")[1]
    finally:
        cluster.call("scontrol", "update", "partition=gpu", "maxtime=infinite")
    assert "max_hours: 2 is over the limit of gpu" in checked
    assert "it would wait for ever (PartitionTimeLimit)" in failures
    (lookup,) = (job for job in cluster.jobs() if rule_of(job) == "train_model")
    assert (lookup["partition"], lookup["state"], "gpu" in lookup["gres"]) == (
        "cpu",
        "COMPLETED",
        0,
    )


def test_check_asks_sbatch_about_what_sinfo_cannot_tell(project):
    project.edit("profiles/site.yaml", SITE, f"{SITE}gpu_constraint: ampere")
    output = project.call("isomt", "check", "study.yaml", status=2)
    assert "SLURM would refuse a GPU job" in output and "Invalid feature" in output
