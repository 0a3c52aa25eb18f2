"""What SLURM's words about a job mean for its next attempt."""

import re

from isomt.launch.retries import Cause, Ending
from isomt.launch.slurm.queue import QueuedJob
from isomt.study.config.loading import SITE_FILE

_BY_STATE = {
    "PREEMPTED": (Cause.INTERRUPTED, "it was pre-empted"),
    "NODE_FAIL": (Cause.INTERRUPTED, "its node failed"),
    "BOOT_FAIL": (Cause.INTERRUPTED, "its node did not start"),
    "TIMEOUT": (Cause.TIME_LIMIT, "it reached its time limit"),
    "OUT_OF_MEMORY": (Cause.OUT_OF_MEMORY, "it ran out of memory"),
    "CANCELLED": (Cause.CRASH, "it was cancelled"),
}
_NEVER_STARTS = re.compile(
    r"Partition(Time|Node)Limit|PartitionConfig|BadConstraints|MaxMemPerLimit|NotAllowed"
    r"|PerJob|MaxWall|QOSMin"
)
_HELD_AFTER_A_FAULT = re.compile(r"launch.failed.requeued.held|JobHoldMaxRequeue|env.retrieval")
_SLURM_IS_BUSY = re.compile(r"timed out|Unable to contact|temporarily")
# Every refusal by accounting ends in "(job submit limit, ...)". The line before has the cause.
_AT_THE_SUBMIT_LIMIT = re.compile(r"MaxSubmit|GrpSubmit")
_KILLED_FOR_MEMORY = re.compile(r"oom.kill|Out Of Memory|Exceeded job memory limit")
_MEND_THE_SITE = f"Run `isomt check`, and mend {SITE_FILE}."


def of_ended_job(job: QueuedJob, slurm_log: str) -> Ending:
    state = "OUT_OF_MEMORY" if _KILLED_FOR_MEMORY.search(slurm_log) else job.state
    cause, words = _BY_STATE.get(state, (Cause.CRASH, f"it ended as {job.state}"))
    return Ending(cause, words, job.node)


def of_stuck_job(job: QueuedJob | None) -> Ending | None:
    """For a job that is neither running nor ended, and will not get there by itself."""
    if job is None:
        return Ending(Cause.INTERRUPTED, "it vanished from the queue")
    if job.state == "SPECIAL_EXIT" or _HELD_AFTER_A_FAULT.search(job.reason):
        return Ending(Cause.INTERRUPTED, f"SLURM holds it ({job.reason})")
    # In a list of partitions, the reason may hold for only one of them.
    if job.state == "PENDING" and "," not in job.partition and _NEVER_STARTS.search(job.reason):
        return Ending(Cause.REFUSED, f"it would wait for ever ({job.reason}). {_MEND_THE_SITE}")
    return None


def _words_of_sbatch(plugin_message: str) -> str:
    return " ".join(plugin_message.split("sbatch call:")[0].split())


def is_at_the_submit_limit(plugin_message: str) -> bool:
    return bool(_AT_THE_SUBMIT_LIMIT.search(_words_of_sbatch(plugin_message)))


def of_refused_job(plugin_message: str) -> Ending:
    said = _words_of_sbatch(plugin_message)
    if _SLURM_IS_BUSY.search(said) or is_at_the_submit_limit(said):
        return Ending(Cause.INTERRUPTED, said)
    return Ending(Cause.REFUSED, f"{said} {_MEND_THE_SITE}")
