"""A cluster with accounts and limits, kept by a real slurmdbd. The study is on `device: cpu`."""

import pytest

from support.cluster import ACCOUNT, SITE, running_cluster, why_unavailable
from support.cluster_runs import TRANSLATION, finish, start
from support.waiting import wait_until

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason=why_unavailable())

RUSSIAN, CHINESE = TRANSLATION("bi.en-ru", "en-ru"), TRANSLATION("bi.en-zh", "en-zh")
LIMITS = {"one": "MaxSubmitJobsPerUser=1", "short": "MaxWall=1"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("slurm"), accounting=True) as cluster:
        for name, limit in LIMITS.items():
            cluster.administer("add", "qos", name, limit, "Flags=DenyOnLimit")
        cluster.administer("modify", "account", ACCOUNT, "set", f"qos+={','.join(LIMITS)}")
        wait_until(lambda: "QOS=short" in cluster.call("scontrol", "show", "assoc_mgr"))
        yield cluster


@pytest.fixture
def on_site(project, cluster):
    def on_site(settings="", account=ACCOUNT):
        (project.folder / "profiles/site.yaml").write_text(f"{SITE}account: {account}\n{settings}")
        cluster.log_in(project)
        cluster.overlook_earlier_jobs()
        return project

    return on_site


def test_jobs_without_gpus_wait_their_turn_under_a_submit_limit(cluster, on_site):
    project = on_site("qos: one\ngpu_constraint: none-has-this")
    assert "partitions exist and fit" in project.call("isomt", "check", "study.yaml")
    output = finish(project, start(project, RUSSIAN, CHINESE, "--force"))
    assert output.count("submit limit is reached") == 1 and "Error" not in output
    asked = [(job["state"], job["partition"], "gpu" in job["gres"]) for job in cluster.jobs()]
    assert asked == [("COMPLETED", "cpu", False)] * 2


def test_a_job_past_a_limit_of_its_qos_is_not_tried_again(on_site):
    project = on_site("qos: short")
    output = finish(project, start(project, RUSSIAN, "--force"), status=1)
    assert "QOSMaxWallDurationPerJobLimit" in output.split("1 job failed")[1]
    assert "Trying to restart" not in output


def test_a_group_job_that_cannot_be_submitted_ends_the_run(on_site):
    project = on_site(account="another-lab")
    both = (TRANSLATION("multi", pair) for pair in ("en-ru", "en-zh"))
    failures = finish(project, start(project, *both, "--force"), status=1).split("1 job failed")[1]
    assert "evaluating one/ru-zh/main/multi/seed1" in failures and "another-lab" in failures
