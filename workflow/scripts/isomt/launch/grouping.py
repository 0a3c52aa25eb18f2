"""A trained model's short GPU jobs, which go to the queue as one of Snakemake's group jobs.

A group holds only the jobs that the targets need, so one table still builds alone. A local run
has no groups.
"""

from typing import Any

from isomt.study.plan.plan import Plan

_KIND = "evaluate"


class EvaluationGroups:
    def __init__(self, workflow: Any, plan: Plan) -> None:
        # An imported model's jobs may take hours, and its figures need not wait for decoding.
        self._names = {model.id: f"{_KIND}-{index}" for index, model in enumerate(plan.trained)}
        self._workflow = workflow

    def __call__(self, wildcards: Any) -> str | None:
        name = self._names.get(wildcards.model)
        # Jobs that do not feed one another are joined only up to a count. It is set this late,
        # since Snakemake replaces these settings after it has read the Snakefile.
        self._workflow.parent_groupids[name] = _KIND
        settings = self._workflow.group_settings
        settings.group_components = {_KIND: 1_000_000, **settings.group_components}
        return name


def members(job: Any) -> list[Any]:
    """A group's jobs in a fixed order; or any other job alone."""
    return sorted(job.jobs, key=lambda member: str(member.log)) if job.is_group() else [job]
