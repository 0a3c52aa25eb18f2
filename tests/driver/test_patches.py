"""Each patch's fault, in Snakemake's own class. Where one no longer shows, its patch can go."""

import os
import subprocess
from contextlib import suppress
from types import SimpleNamespace

import pytest
import snakemake_executor_plugin_slurm as slurm_plugin
from snakemake.deployment.conda import Conda
from snakemake.exceptions import WorkflowError
from snakemake.jobs import GroupJob, Job, ResourceList
from snakemake.persistence.file import FilePersistence
from snakemake.resources import Resources
from snakemake.scheduling.job_scheduler import JobScheduler
from snakemake_executor_plugin_slurm.utils import delete_slurm_environment
from snakemake_executor_plugin_slurm_jobstep import Executor as JobstepExecutor
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from isomt.launch import patches
from isomt.launch.retries import RetryPolicy
from isomt.study.config.site import Site
from support.text import ENVS

pytestmark = pytest.mark.parametrize("patched", [False, True])


def copy_of(original, patched, patch, *arguments):
    copy = type("Copy", (original,), {"instances": {}})
    if patched:
        patch(copy, *arguments)
    return copy


def test_a_run_that_ends_leaves_the_locks_of_others(tmp_path, patched):
    persistence = object.__new__(copy_of(FilePersistence, patched, patches.keep_other_runs_locks))
    for name in ("ours", "theirs"):
        (tmp_path / name).touch()
    persistence._lockdir, persistence._lockfile = tmp_path, {"output": tmp_path / "ours"}
    persistence.unlock()
    assert ((tmp_path / "ours").exists(), (tmp_path / "theirs").exists()) == (False, patched)


def test_many_finished_jobs_leave_the_scheduler_one_timer(monkeypatch, patched):
    clock, timers = [0.0], []
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    monkeypatch.setattr("threading.Timer.start", lambda timer: timers.append(timer))
    scheduler = object.__new__(copy_of(JobScheduler, patched, patches.keep_one_timer))
    for clock[0] in (0, 0.1, 0.9, 1, 1.5):
        scheduler._schedule_reevalutation(1)
    assert len(timers) == (2 if patched else 5)


def test_python_may_lie_in_a_folder_with_a_space(monkeypatch, patched):
    monkeypatch.setattr("sys.executable", "/my env/python")
    executor = copy_of(JobstepExecutor, patched, patches.quote_python)
    assert (executor.get_python_executable(None) == "'/my env/python'") == patched


def test_a_job_can_still_find_the_controller(monkeypatch, patched):
    monkeypatch.setenv("SLURM_CONF_SERVER", "head")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "5")
    submitting = SimpleNamespace(delete_slurm_environment=delete_slurm_environment)
    stepping = SimpleNamespace(subprocess=subprocess)
    if patched:
        patches.keep_the_way_to_slurm(submitting, stepping)
    submitting.delete_slurm_environment()
    assert ("SLURM_CONF_SERVER" in os.environ, "SLURM_MEM_PER_NODE" in os.environ) == (patched, 0)
    step = stepping.subprocess.Popen('test "$SLURM_CONF_SERVER" = head', shell=True, env={})
    assert (step.wait() == 0) == patched


def test_conda_and_its_envs_may_lie_in_a_folder_with_a_space(tmp_path, patched):
    conda = object.__new__(copy_of(Conda, patched, patches.activate_envs_directly))
    conda.prefix_path = env = tmp_path / "my $home"
    for script in (env / "bin/activate", env / "etc/conda/activate.d/set.sh"):
        script.parent.mkdir(parents=True)
        script.write_text("ACTIVE=yes")
    command = conda.shellcmd(str(env), 'echo "$ACTIVE ${PATH%%:*}"')
    printed = subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout
    assert (printed == f"yes {env}/bin\n") == patched
    assert not list(ENVS.glob("*/etc/conda/env_vars.d")), "the patch does not set these"


def test_planning_needs_no_conda(monkeypatch, tmp_path, patched):
    monkeypatch.setenv("PATH", str(tmp_path))
    conda = None
    with suppress(WorkflowError):
        conda = copy_of(Conda, patched, patches.ask_conda_nothing)(check=True)
    assert bool(conda and conda.platform.startswith("linux-")) == patched


def test_a_crash_is_retried_without_a_count_in_the_rule(tmp_path, patched):
    job_class = copy_of(Job, patched, patches.retry_by_cause, RetryPolicy())
    rule = SimpleNamespace(name="translate", restart_times=0)
    job = SimpleNamespace(rule=rule, wildcards=(), log=[tmp_path / "log"], attempt=1)
    job.is_group = lambda: False
    assert job_class.restart_times.fget(job) == patched


class _Resources(dict):
    __getattr__ = dict.get


def test_the_queue_is_ours_and_takes_any_gpu_type(monkeypatch, patched):
    registered = ExecutorPluginRegistry().get_plugin("slurm")
    monkeypatch.setattr(registered, "executor", slurm_plugin.Executor)
    monkeypatch.setattr(slurm_plugin, "set_gres_string", slurm_plugin.set_gres_string)
    if patched:
        patches.watch_the_queue_ourselves(Site(), RetryPolicy())
    flags = None
    with suppress(WorkflowError):
        job = SimpleNamespace(resources=_Resources(gres="gpu:v100-32:1"))
        flags = slurm_plugin.set_gres_string(job)
    assert (flags == " --gres=gpu:v100-32:1") == patched
    assert hasattr(registered.executor, "adopt_earlier_jobs") == patched


def test_a_group_asks_for_one_jobs_memory_and_no_more_time_than_the_site_has(patched):
    group_class = type(
        "Copy", (GroupJob,), {"dag": SimpleNamespace(workflow=SimpleNamespace(local_exec=False))}
    )
    if patched:
        patches.run_groups_in_turn(Site(max_hours=1), group_class)
    group = object.__new__(group_class)
    asked = ({"mem_mb": memory, "runtime": 40, "_cores": 1} for memory in (6000, 8000))
    group.jobs = [
        SimpleNamespace(resources=ResourceList(fromdict=needs), pipe_group=None) for needs in asked
    ]
    group._resources, group._toposorted, group.global_resources = None, [group.jobs], Resources()
    expected = (8000, 60) if patched else (14000, 40)
    assert (group.resources["mem_mb"], group.resources["runtime"]) == expected
