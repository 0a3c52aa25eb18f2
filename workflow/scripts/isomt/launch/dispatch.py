"""Between Snakemake's scheduler and its executors, where a job can be spared its process.

Snakemake plans all that lies below a job that will run. Here a job is passed over if its inputs
came out as before, or if an equal job has its results. Jobs that may share a process go to one as
its *companions*, and are passed over in their turn, since by then they have their receipts.
"""

from collections.abc import Hashable
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

from boltons.iterutils import bucketize
from snakemake.scheduling.job_scheduler import JobScheduler

from isomt.jobs.contents import content_of
from isomt.jobs.job import Job
from isomt.launch.calls import Calls, described
from isomt.launch.grouping import members


@cache
def _jobs_in(scheduled: Any) -> list[Job]:
    """One, or a group's; or none where nothing has a receipt. Asked only once it is ready."""
    return list(filter(None, map(described, members(scheduled))))


@cache
def _process_of(scheduled: Any) -> Hashable:
    """Those that run a model go by its weights. On a cluster, only equal ones wait their turn."""
    jobs = _jobs_in(scheduled)
    if not scheduled.is_local:
        return tuple(sorted(job.receipt().fingerprint for job in jobs if job.is_shared))
    if jobs and jobs[0].is_shared:
        return content_of(Path(jobs[0].inputs[0]))
    return jobs[0].process if jobs else ""


def _runs_a_model(scheduled: Any) -> bool:
    return any(job.is_shared for job in _jobs_in(scheduled))


def _is_forced(job: Any) -> bool:
    """Its `reason` does not say so where it also lies below another job that will run."""
    dag = job.dag
    by_rule = job.rule in dag.forcerules and job not in dag.omitforce
    return by_rule or not dag.forcefiles.isdisjoint(job.output)


class Dispatch:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._leader_of: dict[Any, Any] = {}
        self.passed_over = 0  # without the companions

    def install(self) -> None:
        start = JobScheduler.run

        def run(scheduler: Any, selected: list[Any], executor: Any = None) -> None:
            if not (scheduler.dryrun or scheduler.touch):
                selected = self._those_to_start(scheduler, selected)
            start(scheduler, selected, executor)

        JobScheduler.run = run
        JobScheduler.open_jobs = property(lambda scheduler: self._open_jobs(scheduler))

    def _open_jobs(self, scheduler: Any) -> list[Any]:
        ready = list(scheduler.workflow.dag.ready_jobs)
        if scheduler.dryrun:
            return ready
        loaded = set(map(_process_of, filter(_runs_a_model, scheduler.running)))
        offered = []
        for job in sorted(ready, key=lambda job: -job.priority):
            if self._leader_of.get(job) in scheduler.running:
                continue
            if _runs_a_model(job):
                if _process_of(job) in loaded:
                    continue
                loaded.add(_process_of(job))
            offered.append(job)
        return offered

    def _is_settled(self, scheduled: Any) -> bool:
        is_forced = any(map(_is_forced, members(scheduled)))
        if is_forced and scheduled not in self._leader_of:
            return False
        jobs = _jobs_in(scheduled)
        return bool(jobs) and all(
            job.is_done() or (not is_forced and job.take_equal_results()) for job in jobs
        )

    def _those_to_start(self, scheduler: Any, selected: list[Any]) -> list[Any]:
        started = []
        for job in selected:
            if self._is_settled(job):
                self.passed_over += len(job) * (job not in self._leader_of)
                scheduler._proceed(job)
            else:
                started.append(job)
                self._give_companions(job, [])
        # A second attempt runs alone, in case a companion was its end.
        leaders = (job for job in started if job.is_local and job.attempt == 1 and _process_of(job))
        for process, sharing in bucketize(list(leaders), _process_of).items():
            dealt = zip(
                cycle(sharing), self._waiting_for(process, scheduler, sharing), strict=False
            )
            for leader, pairs in bucketize(list(dealt), lambda pair: pair[0]).items():
                self._give_companions(leader, [companion for _, companion in pairs])
        return started

    def _waiting_for(self, process: Hashable, scheduler: Any, leaders: list[Any]) -> list[Any]:
        """The ready jobs that would otherwise wait for a core, and start a process of their own."""
        taken = {_jobs_in(leader)[0].receipt().fingerprint for leader in leaders}
        waiting = []
        for job in sorted(scheduler.workflow.dag.ready_jobs, key=lambda job: -job.priority):
            is_free = job.is_local and job.attempt == 1 and job not in self._leader_of
            if is_free and _process_of(job) == process and not self._is_settled(job):
                fingerprint = _jobs_in(job)[0].receipt().fingerprint
                if not (_runs_a_model(job) and fingerprint in taken):  # it will copy instead
                    waiting.append(job)
                taken.add(fingerprint)
        return waiting

    def _give_companions(self, leader: Any, companions: list[Any]) -> None:
        if leader.is_group() or not leader.output:
            return
        jobs = self._calls.companions[leader.output[0]] = [_jobs_in(job)[0] for job in companions]
        for job in jobs:
            job.receipts.withdraw(job.output_names)
        self._leader_of.update(dict.fromkeys(companions, leader))
        leader._params = None  # so that they are worked out again
