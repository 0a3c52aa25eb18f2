"""Snakemake's SLURM plugin, with our own watch over the queue.

The plugin waits for ever on a job that was pre-empted or has vanished, does not tell why a job
ended, knows no job of an earlier run, and takes a full queue for a failure.
"""

import os
import shlex
import threading
import uuid
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, ClassVar

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from isomt.errors import IsomtError
from isomt.launch.retries import Cause, Ending, RetryPolicy
from isomt.launch.slurm import endings, queue, submissions
from isomt.launch.slurm.submissions import Submission
from isomt.storage.files import remove
from isomt.study.config.site import Site

_LOOKS_BEFORE_GIVING_UP = 3  # a reason can be stale, and a mark slow to cross the file system
_PAUSE_WHEN_BUSY_SECONDS = 60


class _Refused(BaseException):
    """No Exception, so that it passes through the plugin's handler."""


class Executor(plugin.Executor):
    site: ClassVar[Site]
    policy: ClassVar[RetryPolicy]

    def __post_init__(self, test_mode: bool = False) -> None:
        self._tokens: dict[Any, str] = {}
        self._looks_stuck: Counter[str] = Counter()
        self._is_ending, self._has_met_the_limit = threading.Event(), False
        super().__post_init__(test_mode)
        self.next_seconds_between_status_checks = (
            self.workflow.executor_settings.init_seconds_before_status_checks
        )

    def run_job(self, job: Any) -> None:
        """In one of the plugin's threads, so that waiting here holds up only other submissions."""
        self._tokens[job] = uuid.uuid4().hex
        self.policy.note_submission(job)
        waits_in_vain = 0
        while not self._is_ending.is_set() and (refusal := self._refusal_of(job)):
            is_full = endings.is_at_the_submit_limit(refusal)
            if not is_full or waits_in_vain >= _LOOKS_BEFORE_GIVING_UP:
                self._report_refusal(job, refusal)
                return
            waits_in_vain = 0 if queue.will_free_a_place() else waits_in_vain + 1
            self._wait_for_a_place()

    def _wait_for_a_place(self) -> None:
        if not self._has_met_the_limit:
            self._has_met_the_limit = True
            self.logger.warning("SLURM's submit limit is reached, so further jobs wait their turn.")
        self._is_ending.wait(self.next_seconds_between_status_checks)

    def _refusal_of(self, job: Any) -> str | None:
        """Submit the job. Returns the reason if that fails."""
        try:
            super().run_job(job)
        except _Refused as refusal:
            return str(refusal)
        except AttributeError as error:  # the plugin's handler asks a group job for its `rule`
            return f"Job submission failed with exception: {error.__context__ or error}"
        return None

    def _report_job_error_threadsafe(self, job_info: Any, msg: str) -> None:
        """The plugin calls this when a submission has failed."""
        raise _Refused(msg)

    def _report_refusal(self, job: Any, refusal: str) -> None:
        ending = endings.of_refused_job(refusal)
        if ending.cause is Cause.INTERRUPTED:
            self._is_ending.wait(_PAUSE_WHEN_BUSY_SECONDS)
        self.policy.note_ending(job, ending)
        super()._report_job_error_threadsafe(SubmittedJobInfo(job), refusal)

    def cancel(self) -> None:
        self._is_ending.set()
        super().cancel()

    def shutdown(self) -> None:
        self._is_ending.set()
        super().shutdown()

    def get_job_exec_suffix(self, job: Any) -> str:
        return f"touch {submissions.success_mark(self._tokens[job])}"

    def report_job_submission(self, job_info: Any, register_job: bool = True) -> None:
        job, slurm_log = job_info.job, str(job_info.aux["slurm_logfile"])
        mark = submissions.fingerprint(job, self.site)
        submission = Submission(self._tokens[job], job_info.external_jobid, mark, slurm_log)
        submission.save()
        job_info.aux["submission"] = submission
        super().report_job_submission(job_info, register_job)

    def adopt_earlier_jobs(self) -> set[str]:
        """Wait for a dead run's jobs that this run would submit alike. Returns their ids."""
        workflow, scheduler, listed = self.workflow, self.workflow.scheduler, queue.list_jobs()
        ready = {}
        for job in (job for job in workflow.dag.ready_jobs if not job.is_local):
            job.reset_params_and_resources()
            ready[submissions.fingerprint(job, self.site)] = job
        adopted = set()
        for submission in submissions.earlier_submissions():
            queued = listed.get(submission.slurm_id)
            is_live = queued and queued.is_live and queued.is_from_this_folder
            job = ready.get(submission.fingerprint)
            is_done = job and submission.has_succeeded and all(map(os.path.exists, job.output))
            if not (job and (is_live or is_done)):
                submission.forget()
                continue
            del ready[submission.fingerprint]
            scheduler.running.add(job)
            workflow.dag.register_running({job})
            scheduler.update_available_resources([job])
            self._tokens[job] = submission.token
            details = {"slurm_logfile": submission.slurm_log}
            self.report_job_submission(SubmittedJobInfo(job, submission.slurm_id, details))
            adopted.add(submission.slurm_id)
        return adopted

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        try:
            listed = queue.list_jobs() if active_jobs else {}
        except IsomtError as error:
            self.logger.warning(f"{error} Its jobs are waited for.")
            listed = None
        for job_info in active_jobs:
            if listed is None or not self._settle(job_info, listed.get(job_info.external_jobid)):
                yield job_info

    def _settle(self, job_info: Any, queued: queue.QueuedJob | None) -> bool:
        """Report the job to Snakemake if it is over, and say whether it was."""
        submission: Submission = job_info.aux["submission"]
        log = Path(submission.slurm_log)
        is_live = queued is not None and queued.is_live
        if not is_live and (submission.has_succeeded or (queued and queued.state == "COMPLETED")):
            if not self.workflow.executor_settings.keep_successful_logs:
                remove(log)
            self.report_job_success(job_info)
        elif queued and not is_live:
            said = log.read_text(errors="replace") if log.exists() else ""
            self._fail(job_info, endings.of_ended_job(queued, said))
        elif ending := self._lastingly_stuck(submission.slurm_id, queued):
            queue.cancel([submission.slurm_id])
            self._fail(job_info, ending)
        else:
            return False
        submission.forget()
        return True

    def _lastingly_stuck(self, slurm_id: str, queued: queue.QueuedJob | None) -> Ending | None:
        ending = endings.of_stuck_job(queued)
        self._looks_stuck[slurm_id] = self._looks_stuck[slurm_id] + 1 if ending else 0
        return ending if self._looks_stuck[slurm_id] >= _LOOKS_BEFORE_GIVING_UP else None

    def _fail(self, job_info: Any, ending: Ending) -> None:
        self.policy.note_ending(job_info.job, ending)
        message = f"SLURM job {job_info.external_jobid} failed: {ending.explanation}. "
        if job_info.job.is_group():  # whose error Snakemake tells without its message
            self.logger.warning(message)
        logs = [job_info.aux["submission"].slurm_log]
        self.report_job_error(job_info, msg=message, aux_logs=logs)


def further_sbatch_flags(job: Any) -> str:
    """The job's GPUs, and the site's further flags."""
    gres = job.resources.get("gres")
    site_queue = Executor.site.queue("gpu" if gres else "cpu")
    flags = site_queue.further_flags(Executor.policy.bad_nodes if gres else ())
    return f" {shlex.join([*([f'--gres={gres}'] if gres else []), *flags])}"
