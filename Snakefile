import sys

# The jobs use the package beside their script, so the plan must come from there too.
sys.path.insert(0, str(Path(workflow.basedir, "workflow", "scripts")))

from isomt.errors import exit_on_error
from isomt.launch.calls import command
from isomt.launch.session import Session
from isomt.study.plan.lineage import lineage
from isomt.study.plan.overview import overview_of
from isomt.study.plan.twins import trained_first
from isomt.study.variants import target_tags
from isomt.translation.catalogue import shape_of

with exit_on_error():
    session = Session(workflow)

plan, request, call = session.plan, session.resources, session.calls.params
study, layout = plan.study, plan.layout


onstart:
    with exit_on_error():
        session.start()


onsuccess:
    session.finish()


onerror:
    session.report_failures()


wildcard_constraints:
    **layout.wildcards,
    joined="|".join(plan.targets.joined),


rule all:
    """Every result of the study."""
    default_target: True
    input:
        plan.targets.everything,


rule download:
    """All data, models and conda envs, so that no later job needs the network."""
    input:
        plan.downloads.paths,
        expand(layout.packages, env=plan.envs),


rule audit:
    """What reading and filtering did, and whether vocabularies and recipes fit. Trains nothing."""
    input:
        plan.targets.joined_files("audit/"),
        plan.targets.early_checks,
        sorted({check for model in plan.trained for check in model.recipe_checks}),


include: "workflow/rules/subjects.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/read.smk"
include: "workflow/rules/filter.smk"
include: "workflow/rules/assemble.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/analyse.smk"
include: "workflow/rules/report.smk"


with exit_on_error():
    session.refuse_taken_names()

for target, files in plan.targets.named.items():

    rule:
        """A table or figure of the config."""
        name:
            target
        input:
            files,
