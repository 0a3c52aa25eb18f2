"""What each job asks of the scheduler: by its size, more once it ran short, up to a ceiling."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isomt.launch.retries import Cause, RetryPolicy
from isomt.study.config.site import Queue, QueueKind, Site

PerJob = Callable[[Any], float]  # of the job's wildcards
Amount = float | tuple[float, float] | PerJob  # a pair is (constant, for each GB of input)

_LOOKUP_MEMORY_GB, _LOOKUP_MINUTES = 3, 15


def _one(wildcards: Any) -> int:
    return 1


def _never(wildcards: Any) -> bool:
    return False


def gigabytes(paths: Iterable[str]) -> float:
    files = (file for path in map(Path, paths) for file in (path, *path.glob("*")))
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e9


@dataclass(frozen=True, order=True)
class Request:
    job: str
    cpus: int
    memory_mb: int
    minutes: int
    gpus: int = 0

    @property
    def kind(self) -> QueueKind:
        return "gpu" if self.gpus else "cpu"

    def sbatch_options(self, queue: Queue) -> list[str]:
        options = {
            "time": self.minutes,
            "mem": self.memory_mb,
            "cpus-per-task": self.cpus,
            "gres": f"{queue.gres}:{self.gpus}" if self.gpus else None,
            "partition": queue.partition,
            "account": queue.account,
            "qos": queue.qos,
        }
        named = [f"--{key}={value}" for key, value in options.items() if value]
        return [*named, *queue.further_flags()]


def driver_request(site: Site) -> Request:
    queue = site.queue("cpu")
    minutes = math.ceil(60 * site.driver_hours) if site.driver_hours else queue.max_minutes
    cpus = min(2, site.max_cpus or 2)
    return Request("Snakemake's own job", cpus, min(6000, queue.max_memory_mb), minutes)


@dataclass(frozen=True)
class _Needs:
    memory_gb: Amount  # for each process
    minutes: Amount
    shares: PerJob = _one
    processes: Callable[[Any], int] = _one
    is_on_gpus: bool = False  # one for each process


class Resources:
    def __init__(self, site: Site, device: str, policy: RetryPolicy) -> None:
        self.site, self.device, self._policy = site, device, policy

    def local(self, memory_gb: Amount = 1, minutes: Amount = 10) -> dict[str, Any]:
        return self._sized(lambda wildcards: _Needs(memory_gb, minutes))

    def cpu(self, memory_gb: Amount, minutes: Amount, shares: PerJob = _one) -> dict[str, Any]:
        """`shares` is the number of jobs that divide this input among them."""
        return self._queued(lambda wildcards: _Needs(memory_gb, minutes, shares))

    def gpu(
        self,
        memory_gb: Amount,
        minutes: Amount,
        processes: Callable[[Any], int] = _one,
        is_stored: Callable[[Any], bool] = _never,
    ) -> dict[str, Any]:
        """It takes no GPU under `device: cpu`, nor where it only has to find its result."""
        on_gpu = self.device == "cuda"
        computing = _Needs(memory_gb, minutes, processes=processes, is_on_gpus=on_gpu)
        lookup = _Needs(_LOOKUP_MEMORY_GB, _LOOKUP_MINUTES)
        return {
            **self._queued(lambda wildcards: lookup if is_stored(wildcards) else computing),
            "nodes": 1,
            "cpus_per_task": lambda wildcards, threads: 1 if is_stored(wildcards) else threads,
            "gpu_slots": int(on_gpu),
            # Resources, since a change of parameters would rerun the job.
            "device": self.device,
            # On a CPU each has a thread, and Snakemake grants no more than the run has cores.
            "processes": lambda wildcards, threads: processes(wildcards) if on_gpu else threads,
            "precision": "mixed" if self.site.mixed_precision else "fp32",
            "pass_tokens": self.site.pass_tokens or 0,
            "save_seconds": math.ceil(self.site.save_every_minutes * 60),
        }

    def threads_beside_gpu(self, count: int) -> int:
        return min(count, self.site.max_cpus or count) if self.device == "cuda" else 1

    def threads_of_training(self, processes: int) -> int:
        return self.threads_beside_gpu(2 * processes) if self.device == "cuda" else processes

    def _queue_of(self, needs: _Needs) -> Queue:
        return self.site.queue("gpu" if needs.is_on_gpus else "cpu")

    def _sized(self, needs_of: Callable[[Any], _Needs]) -> dict[str, Any]:
        def amount(wanted: Amount, shares: PerJob, wildcards: Any, inputs: Iterable[str]) -> float:
            if isinstance(wanted, tuple):
                return wanted[0] + wanted[1] * gigabytes(inputs) / shares(wildcards)
            return wanted(wildcards) if callable(wanted) else wanted

        def memory_mb(wildcards: Any, input: Iterable[str], rulename: str) -> int:
            needs = needs_of(wildcards)
            wanted = 1000 * amount(needs.memory_gb, needs.shares, wildcards, input)
            wanted *= needs.processes(wildcards)
            wanted *= 2 ** min(self._policy.count(rulename, wildcards, Cause.OUT_OF_MEMORY), 10)
            return max(1, math.floor(min(wanted, self._queue_of(needs).max_memory_mb)))

        def minutes(wildcards: Any, input: Iterable[str], rulename: str) -> int:
            needs = needs_of(wildcards)
            wanted = amount(needs.minutes, needs.shares, wildcards, input)
            wanted *= 2 ** min(self._policy.count(rulename, wildcards, Cause.TIME_LIMIT), 10)
            return max(1, math.floor(min(wanted, self._queue_of(needs).max_minutes)))

        return {"mem_mb": memory_mb, "runtime": minutes}

    def _queued(self, needs_of: Callable[[Any], _Needs]) -> dict[str, Any]:
        def setting(name: str) -> Callable[[Any], Any]:
            return lambda wildcards: getattr(self._queue_of(needs_of(wildcards)), name)

        def gres(wildcards: Any) -> str | None:
            # As gres and not as gpu, which SLURM may spread over nodes or run once for each.
            needs, kind = needs_of(wildcards), self.site.queue("gpu").gres
            return f"{kind}:{needs.processes(wildcards)}" if needs.is_on_gpus else None

        return {
            **self._sized(needs_of),
            "gres": gres,
            "cpus_per_task": 1,
            "slurm_partition": setting("partition"),
            "slurm_account": setting("account"),
            "qos": setting("qos"),
            "queue_slots": 1,
        }
