"""The last words of a run that failed: one list of its failed jobs, each with its cause."""

from collections.abc import Iterable
from typing import Any

from isomt.launch.grouping import members
from isomt.launch.retries import Cause, Ending, RetryPolicy
from isomt.study.config.loading import SITE_FILE

_WAY_OUT = {
    Cause.OUT_OF_MEMORY: f". Raise the ceiling on memory in {SITE_FILE}, or `--set-resources`.",
    Cause.TIME_LIMIT: f". Raise the ceiling on time in {SITE_FILE}, or `--set-resources`.",
    Cause.INTERRUPTED: ", again and again. Start again, or choose a calmer partition or QoS.",
}


def describe_failure(job: Any, ending: Ending) -> str:
    cause = ending.explanation + _WAY_OUT.get(ending.cause, "")
    jobs = members(job)
    name = (
        [f"evaluating {jobs[0].wildcards.model}"]
        if len(jobs) > 1
        else [jobs[0].rule.name, *jobs[0].wildcards]
    )
    return "\n  ".join([f"- {' '.join(name)}: {cause}", *(str(member.log[0]) for member in jobs)])


def list_failures(jobs: Iterable[Any], policy: RetryPolicy) -> str:
    endings = ((job, policy.last_ending(job)) for job in jobs)
    entries = [describe_failure(job, ending) for job, ending in endings if ending]
    if not entries:
        return ""
    count = "1 job" if len(entries) == 1 else f"{len(entries)} jobs"
    heading = f"{count} failed. All that has finished is kept, and a new start goes on from there."
    return "\n".join(["", heading, *sorted(entries), ""])
