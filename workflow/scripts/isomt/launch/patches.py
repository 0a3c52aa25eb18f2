"""The faults that we mend inside Snakemake 9.27 and its SLURM plugin, for want of a public means.

For these, `staleness.py` and `dispatch.py`, both are pinned to a minor version.
tests/driver/test_patches.py shows each fault.
"""

import os
import platform
import re
import shlex
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import snakemake_executor_plugin_slurm as slurm_plugin
import snakemake_executor_plugin_slurm_jobstep as jobstep_plugin
from snakemake.deployment.conda import Conda
from snakemake.jobs import GroupJob, Job
from snakemake.logging import logger
from snakemake.persistence.file import FilePersistence
from snakemake.scheduling.job_scheduler import JobScheduler
from snakemake_executor_plugin_slurm_jobstep import Executor as JobstepExecutor
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from isomt.launch import conda
from isomt.launch.retries import RetryPolicy
from isomt.launch.slurm.executor import Executor, further_sbatch_flags
from isomt.study.config.site import Site

_ACTIVATE = (
    'export CONDA_PREFIX={env}; export PATH="$CONDA_PREFIX/bin:$PATH"; '
    'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; '
    'do if [ -e "$script" ]; then . "$script"; fi; done'
)
# By these, SLURM's commands find and reach the controller.
_WAY_TO_SLURM = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT", "SLURM_SACK_SOCKET")
_NOISE = re.compile(
    r"Activating conda env|Select jobs to|Execute \d+ jobs|RuleException:\s+CalledProcessError|"
    r"WorkflowError:\s+At least one job|Some jobs were triggered by|Rules with provenance"
)


def apply_to_any_workflow(workflow: Any) -> None:
    keep_other_runs_locks(FilePersistence)
    keep_one_timer(JobScheduler)
    quote_python(slurm_plugin.Executor)
    quote_python(JobstepExecutor)
    keep_the_way_to_slurm(slurm_plugin, jobstep_plugin)
    activate_envs_directly(Conda)
    builds_envs = workflow.is_main_process and not workflow.output_settings.dryrun
    needs_the_users_conda = builds_envs and not conda.is_installed()
    if not needs_the_users_conda:
        ask_conda_nothing(Conda)


def apply_to_the_driver(site: Site, policy: RetryPolicy) -> None:
    """A cluster job's own Snakemake must not retry inside its allocation too."""
    retry_by_cause(Job, policy)
    retry_by_cause(GroupJob, policy)
    watch_the_queue_ourselves(site, policy)


def spare_the_user(workflow: Any) -> None:
    """`--quiet` has no word for these. Each failure is told at the end, with its cause and log."""
    if not workflow.output_settings.verbose:
        logger.addFilter(lambda record: not _NOISE.match(str(record.msg)))


def keep_other_runs_locks(persistence_class: Any) -> None:
    """A run that ends deletes the locks of all live ones. Only `--unlock` should."""

    def unlock_this_run(persistence: Any) -> None:
        while persistence._lockfile:
            Path(persistence._lockfile.popitem()[1]).unlink(missing_ok=True)

    persistence_class.cleanup_locks = persistence_class._delete_locks
    persistence_class.unlock = unlock_this_run


def keep_one_timer(scheduler_class: Any) -> None:
    """Each finished job adds a timer that renews itself, until the scheduler never sleeps."""
    start_timer = scheduler_class._schedule_reevalutation

    def start_unless_pending(scheduler: Any, delay: int) -> None:
        if (now := time.monotonic()) >= getattr(scheduler, "_timer_due", now):
            scheduler._timer_due = now + delay
            start_timer(scheduler, delay)

    scheduler_class._schedule_reevalutation = start_unless_pending


def quote_python(executor_class: Any) -> None:
    """A job's command holds the path to Python unquoted, so a space in it fails every job."""
    unquoted = executor_class.get_python_executable
    executor_class.get_python_executable = lambda executor: shlex.quote(unquoted(executor))


def keep_the_way_to_slurm(submitting: Any, stepping: Any) -> None:
    """Inside a job, both plugins drop every SLURM_ variable, and so those that a site needs."""
    kept = {name: os.environ[name] for name in _WAY_TO_SLURM if name in os.environ}
    delete_all = submitting.delete_slurm_environment

    def delete_the_rest() -> None:
        delete_all()
        os.environ.update(kept)

    def start(command: str, env: dict[str, str], **options: Any) -> subprocess.Popen:
        return subprocess.Popen(command, env=env | kept, **options)

    submitting.delete_slurm_environment = delete_the_rest
    stepping.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": start})


def activate_envs_directly(conda_class: Any) -> None:
    """The same fault, in the path to conda's `activate`, which also outlasts many a job."""

    def in_env(conda: Any, env: str, command: str) -> str:
        return f"{_ACTIVATE.format(env=shlex.quote(env))}; {command}"

    conda_class.shellcmd = in_env


def ask_conda_nothing(conda_class: Any) -> None:
    """Every start would run conda three times: in each cluster job, and before it is installed."""
    shared = conda_class.__new__(conda_class)  # a singleton, which asks only while it is unset
    shared.container_img, shared.prefix_path = None, str(conda.prefix())
    shared.platform = f"linux-{platform.machine().removeprefix('x86_')}"


def retry_by_cause(job_class: Any, policy: RetryPolicy) -> None:
    """`retries` is a fixed count, which Snakemake reads from this property after a failure."""
    job_class.restart_times = property(
        lambda job: job.attempt if job.log and policy.should_retry(job) else 0
    )


def run_groups_in_turn(site: Site, group_class: Any = GroupJob) -> None:
    """A group would ask for the sum of its jobs' memory, CPUs and slots, and for any time at all.

    With one job's slots, the group's own Snakemake runs them one after another.
    """

    def of_group(group: Any) -> Any:
        asked = [job.resources for job in group.jobs]
        most = {
            name: max(of_member[name] for of_member in asked) if isinstance(value, int) else value
            for name, value in asked[0].items()
            if name != "mem"  # the first job's mem_mb again, in words
        }
        ceiling = site.queue("gpu" if most.get("gres") else "cpu").max_minutes
        minutes = min(sum(of_member["runtime"] for of_member in asked), ceiling)
        return type(asked[0])(fromdict=most | {"runtime": minutes})

    group_class.resources = property(of_group)


def watch_the_queue_ourselves(site: Site, policy: RetryPolicy) -> None:
    """See `slurm/executor.py`. It keeps the plugin's name, so users' profiles stay valid."""
    Executor.site, Executor.policy = site, policy
    slurm_plugin.set_gres_string = further_sbatch_flags  # it refuses a type such as `v100-32`
    registered = ExecutorPluginRegistry().get_plugin("slurm")
    registered.executor = Executor
    registered.common_settings.init_seconds_before_status_checks = 1
