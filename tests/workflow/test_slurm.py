import shutil
import sys
from collections import Counter

import pytest

from support.cluster import BRISK, SITE, rule_of, running_cluster, why_unavailable
from support.project import Project, job_counts
from support.waiting import wait_until

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason=why_unavailable())

GPU_RULES = {"train_model": 3, "score_shard": 2, "evaluate": 3}


@pytest.fixture
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("slurm")) as cluster:
        yield cluster


@pytest.mark.slow
def test_the_tiny_study_gives_the_same_metrics_on_slurm(cluster, finished, tmp_path):
    project = Project.create(tmp_path / "my project")
    scratch = tmp_path / "my scratch"
    scratch.mkdir()
    shutil.move(project.folder / "cache", scratch)
    project.use_mock_gpus(f"{SITE}scratch: {scratch}")
    cluster.log_in(project)
    assert "partitions exist and fit" in project.call("isomt", "check", "study.yaml")
    arguments = ["results/tiny/metrics.tsv", "--profile", "profiles/slurm", *BRISK]
    (tmp_path / "my env").symlink_to(sys.prefix)
    snakemake = [tmp_path / "my env/bin/python", "-m", "snakemake"]
    with (tmp_path / "log").open("w") as log:
        run = project.start(*snakemake, *arguments, "--configfile", "study.yaml", stdout=log)
    wait_until(lambda: cluster.jobs() or run.poll() is not None)
    project.configure(recipes__small__lr=0.5)  # in mid-run, so it must change nothing
    run.wait(timeout=1200)
    output = (tmp_path / "log").read_text()
    assert run.returncode == 0, output[-3000:]
    assert project.table("metrics.tsv") == finished.table("metrics.tsv")
    assert (scratch / "results/tiny/metrics.tsv").exists()
    jobs = cluster.jobs()
    assert {job["state"] for job in jobs} == {"COMPLETED"}
    on_gpu = [job for job in jobs if job["partition"] == "gpu"]
    assert Counter(map(rule_of, on_gpu)) == GPU_RULES
    assert [job for job in jobs if "gpu:v100-32:1" in job["gres"]] == on_gpu
    alone = (job for job in on_gpu if rule_of(job) != "evaluate")
    assert {job["minutes"].count(":") for job in alone} == {1}  # under an hour, of the two allowed
    assert "select_checkpoint" in job_counts(output).keys() - set(map(rule_of, jobs))
    for log in project.results.glob("logs/train/**/train.log"):
        assert log.read_text().count("validation BLEU") == 2 and "resuming" not in log.read_text()
    assert "The config has changed since the last run: recipes.small.lr" in project.run("audit")


def test_training_survives_scancel_and_the_death_of_the_driver(
    cluster, project, lengthen, unbroken
):
    model, record = lengthen(project)
    project.use_mock_gpus(f"{SITE}save_every_minutes: 0.01\ngpus: 2")
    cluster.log_in(project)
    project.environment["PYTHONPATH"] = str(project.folder / "workflow/scripts")  # with the mock
    mistyped = ["bash", "profiles/slurm/submit.sh", "tabel_one", "--configfile", "study.yaml"]
    assert "No rule to produce tabel_one" in project.call(*mistyped, status=2)
    assert not cluster.jobs()
    project.call("bash", "profiles/slurm/submit.sh", record, *BRISK, "--configfile", "study.yaml")

    def running(test):
        return next((job["id"] for job in cluster.jobs("RUNNING") if test(job)), None)

    wait_until(project.saved_update)
    cluster.call("scancel", running(lambda job: rule_of(job) == "train_model"))
    log = project.results / f"logs/train/{model}/train.log"
    wait_until(lambda: log.exists() and "interrupted at update" in log.read_text(), 30)
    saved = project.saved_update()
    wait_until(lambda: project.saved_update() > saved)
    # Paused, so that it is sure to outlive its driver.
    trainer = running(lambda job: rule_of(job) == "train_model")
    cluster.call("scontrol", "suspend", trainer)
    cluster.call(
        "scancel", "--signal", "KILL", "--full", running(lambda job: job["name"] == "isomt-driver")
    )

    def logs():
        return "".join(path.read_text() for path in project.folder.glob("isomt-*.log"))

    wait_until(lambda: f"Taking on an earlier run's SLURM jobs: {trainer}" in logs())
    cluster.call("scontrol", "resume", trainer)
    wait_until(lambda: not cluster.active())
    assert project.outcome(model) == unbroken
    trainers = [job for job in cluster.jobs() if rule_of(job) == "train_model"]
    assert [job["gres"].endswith("gpu:v100-32:2") for job in trainers] == [True] * 2
    assert trainers[-1]["state"] == "COMPLETED" and "Stopping" not in logs()
    drivers = sorted(
        (int(job["id"]), job["state"]) for job in cluster.jobs() if job["name"] == "isomt-driver"
    )
    assert [state for _, state in drivers][1:] == ["COMPLETED", "CANCELLED"]
