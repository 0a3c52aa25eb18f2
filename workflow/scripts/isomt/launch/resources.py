"""What each job asks of the scheduler: by its size, more on a retry, never past the ceilings."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from isomt.study.site import Site

Amount = float | tuple[float, float]  # a constant, or (constant, for each GB of input)
PerJob = Callable[[Any], int]  # of the job's wildcards


def _one(wildcards: Any) -> int:
    return 1


def gigabytes(paths: Iterable[str]) -> float:
    files = (file for path in map(Path, paths) for file in (path, *path.glob("*")))
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e9


def _sized(amount: Amount, unit: int, ceiling: float, shares: PerJob) -> Callable[..., int]:
    constant, rate = amount if isinstance(amount, tuple) else (amount, 0)

    def request(wildcards: Any, input: Iterable[str], attempt: int) -> int:
        size = gigabytes(input) / shares(wildcards) if rate else 0
        wanted = (constant + rate * size) * unit * 2 ** min(attempt - 1, 2)
        return max(1, math.floor(min(wanted, ceiling)))

    return request


def driver_options(site: Site) -> list[str]:
    options = {
        "time": max(1, math.floor((site.driver_hours or site.max_hours) * 60)),
        "mem": math.floor(min(6, site.max_memory_gb) * 1000),
        "partition": site.cpu_partition,
        "account": site.account,
        "qos": site.qos,
    }
    return [f"--{key}={value}" for key, value in options.items() if value]


class Resources:
    def __init__(self, site: Site, device: str) -> None:
        self.site, self.device = site, device

    def local(
        self, memory_gb: Amount = 1, minutes: Amount = 10, shares: PerJob = _one
    ) -> dict[str, Any]:
        return {
            "mem_mb": _sized(memory_gb, 1000, self.site.max_memory_gb * 1000, shares),
            "runtime": _sized(minutes, 1, self.site.max_hours * 60, shares),
        }

    def cpu(self, memory_gb: Amount, minutes: Amount, shares: PerJob = _one) -> dict[str, Any]:
        """`shares` is the number of jobs that divide this input among them."""
        return self.local(memory_gb, minutes, shares) | self._queue(self.site.cpu_partition)

    def gpu(self, memory_gb: Amount, minutes: Amount, gpus: PerJob = _one) -> dict[str, Any]:
        """The scheduler is asked for GPUs whatever `device` is."""
        kind = ":".join(filter(None, ["gpu", self.site.gpu_type]))
        on_gpu, sized = self.device == "cuda", self.local(memory_gb, minutes)

        def memory_for_each_gpu(wildcards: Any, input: Iterable[str], attempt: int) -> int:
            wanted = gpus(wildcards) * sized["mem_mb"](wildcards, input, attempt)
            return int(min(wanted, self.site.max_memory_gb * 1000))

        return {
            **sized,
            "mem_mb": memory_for_each_gpu,
            **self._queue(self.site.gpu_partition),
            # As gres and not as gpu, which SLURM may spread over nodes or run once for each.
            "gres": lambda wildcards: f"{kind}:{gpus(wildcards)}",
            "nodes": 1,
            "gpu_slots": int(on_gpu),
            # Resources, since a change of parameters would rerun the job.
            "device": self.device,
            "processes": lambda wildcards: gpus(wildcards) if on_gpu else 1,
            "precision": "fp16" if on_gpu and self.site.mixed_precision else "fp32",
            "save_seconds": math.ceil(self.site.save_every_minutes * 60),
        }

    def threads_beside_gpu(self, count: int) -> int:
        return count if self.device == "cuda" else 1

    def _queue(self, partition: str | None) -> dict[str, Any]:
        site = self.site
        slurm = {"slurm_partition": partition, "slurm_account": site.account, "qos": site.qos}
        named = {key: value for key, value in slurm.items() if value}
        return {**named, "queue_slots": 1}
