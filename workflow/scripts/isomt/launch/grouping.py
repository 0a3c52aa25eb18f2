"""A trained model's short GPU jobs, which go to the queue as one of Snakemake's group jobs.

A group holds only the jobs that the targets need, so one table still builds alone. A local run
has no groups.
"""

from typing import Any

from isomt.study.plan.plan import Plan


class EvaluationGroups:
    def __init__(self, workflow: Any, plan: Plan) -> None:
        # An imported model's jobs may take hours, and its figures need not wait for decoding.
        self._names = {model.id: f"evaluate-{index}" for index, model in enumerate(plan.trained)}
        # Jobs that do not feed one another are joined only up to a count.
        counts = dict.fromkeys(self._names.values(), 1_000_000)
        settings = workflow.group_settings
        settings.group_components = counts | dict(settings.group_components)

    def __call__(self, wildcards: Any) -> str | None:
        return self._names.get(wildcards.model)


def members(job: Any) -> list[Any]:
    """A group's jobs in a fixed order; or any other job alone."""
    return sorted(job.jobs, key=lambda own: str(own.log)) if job.is_group() else [job]
