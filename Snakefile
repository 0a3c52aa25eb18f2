import sys

from snakemake.deployment.conda import Conda
from snakemake.jobs import Job
from snakemake.persistence.file import FilePersistence
from snakemake.scheduling.job_scheduler import JobScheduler
from snakemake_executor_plugin_slurm import Executor as SlurmExecutor
from snakemake_executor_plugin_slurm_jobstep import Executor as JobstepExecutor

# The rules' scripts use the package beside them, so the plan must come from there too.
sys.path.insert(0, str(Path(workflow.basedir, "workflow", "scripts")))

from isomt.errors import exit_on_error
from isomt.job import SHELL_PREFIX
from isomt.launch import patches
from isomt.launch.conda import plan_without_conda_if_missing
from isomt.launch.retries import install_retry_policy
from isomt.launch.session import Session
from isomt.launch.slurm.executor import install_executor
from isomt.study.data_plan import target_tags
from isomt.study.layout import fill
from isomt.study.model_plan import SECOND_TAG, training_of
from isomt.study.plan import as_json

# config/config.yaml, or the --configfile in its place.
with exit_on_error():
    session = Session(
        workflow.overwrite_configfiles,
        workflow.config_settings.config,
        is_job=not workflow.is_main_process,
    )

plan, request, stamps = session.plan, session.resources, session.plan.stamps
study, layout = plan.study, plan.layout
corpora, data, models, outputs = plan.corpora, plan.data, plan.models, plan.outputs

shell.prefix(SHELL_PREFIX)
patches.keep_other_runs_locks(FilePersistence)
patches.keep_one_timer(JobScheduler)
patches.quote_conda(Conda)
patches.quote_python(SlurmExecutor)
patches.quote_python(JobstepExecutor)
if workflow.is_main_process:  # a cluster job must not retry inside its own allocation too
    install_retry_policy(Job, session.retry_policy)
    install_executor(session.site, session.retry_policy)
    plan_without_conda_if_missing(workflow)
else:
    patches.trust_conda(Conda)
for resource, limit in (
    ("queue_slots", session.site.max_queued_jobs),
    ("gpu_slots", 1),  # without a scheduler, every job would take the first GPU
):
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, limit)


onstart:
    with exit_on_error():
        session.start(workflow)


onerror:
    session.report_failures(workflow)


wildcard_constraints:
    **layout.wildcards,
    joined="|".join(outputs.joined),


rule all:
    """Every result of the study."""
    default_target: True
    input:
        outputs.everything,


rule download:
    """All data, models and conda envs, so that no later job needs the network."""
    input:
        corpora.all_downloads,
        expand(layout.packages, env=plan.envs),


rule audit:
    """What reading and filtering did, and whether vocabularies and recipes fit. Trains nothing."""
    input:
        outputs.joined_files("audit/"),
        models.recipe_checks,


include: "workflow/rules/download.smk"
include: "workflow/rules/read.smk"
include: "workflow/rules/filter.smk"
include: "workflow/rules/assemble.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/report.smk"


with exit_on_error():
    session.refuse_taken_names([each.name for each in workflow.rules])

for target, files in plan.targets.items():

    rule:
        """A table or figure of the config."""
        name:
            target
        input:
            files,
