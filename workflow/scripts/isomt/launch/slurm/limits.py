"""Holding what jobs will ask for against what the partitions allow, before anything is queued."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from isomt.errors import unknown
from isomt.launch.resources import Request
from isomt.study.config.site import Queue, Site

_TIME = re.compile(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+")
_GPUS = re.compile(r"(?:^|,)gpu(?::([^:(,]+))?:(\d+)")
_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Node:
    partition: str
    is_default: bool
    time_limit: str
    cpus: int
    memory_mb: int
    gres: str

    @property
    def minutes(self) -> float:
        """From [days-]hours:minutes:seconds, minutes:seconds, or `infinite`."""
        if not (match := _TIME.fullmatch(self.time_limit)):
            return float("inf")
        days, hours, minutes = (int(number or 0) for number in match.groups())
        return (days * 24 + hours) * 60 + minutes

    def gpus(self, wanted: str | None) -> int:
        return sum(int(count) for kind, count in _GPUS.findall(self.gres) if wanted in (None, kind))


def nodes_in(listing: str) -> list[Node]:
    rows = (line.split("|") for line in listing.splitlines())
    return [
        Node(name.rstrip("*"), name.endswith("*"), time, int(cpus), int(memory), gres)
        for name, time, cpus, memory, gres in rows
    ]


def list_nodes() -> list[Node]:
    command = ["sinfo", "--all", "--Node", "--noheader", "--format=%P|%l|%c|%m|%G"]
    listing = subprocess.run(
        command, capture_output=True, text=True, check=True, timeout=_PATIENCE_SECONDS
    )
    return nodes_in(listing.stdout)


def _partitions(queue: Queue, nodes: list[Node]) -> dict[str, list[Node]]:
    default = next((node.partition for node in nodes if node.is_default), "")
    names = (queue.partition or default).split(",")
    return {name: [node for node in nodes if node.partition == name] for name in names}


def _size_faults(queue: Queue, nodes: list[Node], requests: list[Request]) -> Iterator[str]:
    name, key = nodes[0].partition, f"{queue.kind}_partition"
    most_gpus = max(node.gpus(queue.gpu_type) for node in nodes)
    if (request := max(requests, key=attrgetter("gpus"))).gpus > most_gpus:
        yield f"gpus: {request.job} asks for {request.gpus}, and a node of {name} has {most_gpus}"
    most_mb = max(node.memory_mb for node in nodes)
    if (request := max(requests, key=attrgetter("memory_mb"))).memory_mb > most_mb:
        yield (
            f"{queue.memory_key}: {request.job} asks for {request.memory_mb / 1000:g} GB, and a "
            f"node of {name} has {most_mb / 1000:g}; lower it, or change {key}"
        )
    most_cpus = max(node.cpus for node in nodes)
    if (request := max(requests, key=attrgetter("cpus"))).cpus > most_cpus:
        yield (
            f"max_cpus: {request.job} asks for {request.cpus} CPUs, and a node of {name} has "
            f"{most_cpus}; set it to that, or change {key}"
        )


def _by_queue(site: Site, requests: list[Request]) -> Iterator[tuple[Queue, list[Request]]]:
    """Only those that get any, so that a study on CPUs suits a cluster without GPUs."""
    for queue in site.queues:
        if asked := [request for request in requests if request.kind == queue.kind]:
            yield queue, asked


def partition_faults(site: Site, nodes: list[Node], requests: list[Request]) -> Iterator[str]:
    for queue, asked in _by_queue(site, requests):
        key = f"{queue.kind}_partition"
        for name, members in _partitions(queue, nodes).items():
            if not members:
                yield f"{key}: {unknown('partition', name, {node.partition for node in nodes})}"
                continue
            limit = f"over the limit of {name}, {members[0].time_limit}"
            if queue.max_minutes > members[0].minutes:
                yield f"{queue.hours_key}: {queue.max_minutes / 60:g} is {limit}"
            if queue.kind == "cpu" and 60 * (site.driver_hours or 0) > members[0].minutes:
                yield f"driver_hours: {site.driver_hours:g} is {limit}"
            if queue.kind == "gpu":
                offered = ", ".join(sorted({node.gres for node in members}))
                members = [node for node in members if node.gpus(queue.gpu_type)]
                if not members:
                    yield f"{key}: {name} has no '{queue.gres}' (only {offered}); see gpu_type"
            if members:
                yield from _size_faults(queue, members, asked)


def ceiling_warnings(site: Site, nodes: list[Node], requests: list[Request]) -> Iterator[str]:
    """Memory follows the size of inputs that do not exist yet, so it may reach its ceiling."""
    for queue, _ in _by_queue(site, requests):
        for name, members in _partitions(queue, nodes).items():
            if queue.max_memory_mb > (most_mb := max(node.memory_mb for node in members)):
                yield (
                    f"{queue.memory_key} is {queue.max_memory_mb / 1000:g}, and a node of {name} "
                    f"has {most_mb / 1000:g} GB. A job that grows past that will be refused."
                )


def refusals(site: Site, requests: list[Request]) -> Iterator[str]:
    """sbatch's own verdict, on accounts, QoS, constraints and flags too. It queues nothing."""
    for queue, asked in _by_queue(site, requests):
        sizes = ("gpus", "cpus", "memory_mb", "minutes")
        largest = {max(asked, key=attrgetter(size)) for size in sizes}
        for request in sorted(largest):
            options = request.sbatch_options(queue)
            trial = subprocess.run(
                ["sbatch", "--test-only", *options, "--wrap=true"],
                capture_output=True,
                text=True,
                timeout=_PATIENCE_SECONDS,
            )
            if trial.returncode:
                said = " ".join(trial.stderr.split())
                yield f"SLURM would refuse {request.job} ({' '.join(options)}): {said}"
                break
