"""profiles/site.yaml: what depends on the machine and never on the science."""

import math
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from isomt.errors import IsomtError
from isomt.sections import Count, Location, Section

QueueKind = Literal["cpu", "gpu"]

_SET_BY_THE_WORKFLOW = {
    "account|A": "`account` or `gpu_account`",
    "qos|q": "`qos` or `gpu_qos`",
    "partition|p": "`cpu_partition` or `gpu_partition`",
    "constraint|C": "`cpu_constraint` or `gpu_constraint`",
    "exclude|x": "`exclude`",
    "time|t": "`max_hours`",
    "mem|mem-per-cpu|mem-per-gpu": "`max_memory_gb`",
    "cpus-per-task|c|cpus-per-gpu": "`max_cpus`",
    "gres|gpus|G|gpus-per-node": "`gpus` and `gpu_type`",
    "job-name|J|output|o|chdir|D|wrap|nodes|N|ntasks|n|array|a|clusters|M": None,
}


def _as_words(flags: object) -> object:
    """One line as typed after sbatch, or a list of such pieces."""
    pieces = _as_list(flags)
    if isinstance(pieces, list) and all(isinstance(piece, str) for piece in pieces):
        return [word for piece in pieces for word in shlex.split(piece)]
    return pieces


def _refuse_our_flags(words: list[str]) -> list[str]:
    if words and not words[0].startswith("-"):
        raise IsomtError(f"'{words[0]}' is no flag of sbatch; write it as --{words[0]}")
    for word in words:
        flag = re.match(r"--([\w-]+)|-(\w)", word)
        for names, key in _SET_BY_THE_WORKFLOW.items():
            if flag and (flag[1] or flag[2]) in names.split("|"):
                remedy = f"use {key}" if key else "remove it"
                raise IsomtError(f"the workflow sets {flag[0]} itself; {remedy}")
    return words


def _as_list(given: object) -> object:
    return [given] if isinstance(given, str) else given or []


def _as_node_list(nodes: object) -> object:
    names = nodes if isinstance(nodes, list) else [nodes or ""]
    return ",".join(map(str, names)).replace(" ", "") or None


def _check_cuda_version(version: str) -> str:
    if not re.fullmatch(r"\d+(\.\d+)*", version):
        raise IsomtError("give the `CUDA Version` that nvidia-smi shows, such as 12.6")
    if int(version.split(".")[0]) < 12:
        raise IsomtError(
            f"CUDA {version} is too old: conda-forge has no PyTorch for it that installs beside "
            "our other packages. Use nodes whose driver runs CUDA 12 or later (driver 525 on)"
        )
    return version


Flags = Annotated[list[str], BeforeValidator(_as_words), AfterValidator(_refuse_our_flags)]


@dataclass(frozen=True)
class Queue:
    """The site's settings for the jobs with GPUs, or for those without."""

    kind: QueueKind
    partition: str | None
    account: str | None
    qos: str | None
    constraint: str | None
    exclude: str | None
    flags: list[str]
    gpu_type: str | None
    max_minutes: int
    max_memory_mb: int
    hours_key: str  # the settings behind these two ceilings
    memory_key: str

    @property
    def gres(self) -> str:
        return f"gpu:{self.gpu_type}" if self.gpu_type else "gpu"

    def further_flags(self, bad_nodes: Iterable[str] = ()) -> list[str]:
        excluded = ",".join(filter(None, [self.exclude, *dict.fromkeys(bad_nodes)]))
        named = {"constraint": self.constraint, "exclude": excluded}
        return [*(f"--{key}={value}" for key, value in named.items() if value), *self.flags]


class Site(Section):
    """These keys go in `profiles/site.yaml` and describe your cluster. They retrain nothing."""

    scratch: Location | None = Field(
        None,
        description="A folder on a large disk for all that is big: conda environments, caches, "
        "results and temporary files. Set it before the first run.",
    )
    local_copies: Annotated[list[Location], BeforeValidator(_as_list)] = Field(
        [],
        description="Folders that already hold corpora. isomt [looks in "
        "them](data.md#local-copies) before it downloads a file.",
    )
    account: str | None = Field(None, description="The SLURM account that jobs are charged to.")
    qos: str | None = Field(
        None, description="The SLURM quality of service (QoS) that jobs ask for."
    )
    gpu_account: str | None = Field(
        None, description="The SLURM account for jobs with a GPU. The default is `account`."
    )
    gpu_qos: str | None = Field(
        None, description="The SLURM quality of service for jobs with a GPU. The default is `qos`."
    )
    cpu_partition: str | None = Field(
        None,
        description="The SLURM partition for jobs without a GPU. Without this key, they go to the "
        "cluster's default partition.",
    )
    gpu_partition: str | None = Field(
        None,
        description="The SLURM partition for jobs with a GPU. Without this key, they go to the "
        "cluster's default partition.",
    )
    cpu_constraint: str | None = Field(
        None,
        description="The node features that jobs without a GPU require, as in `sbatch "
        "--constraint`.",
    )
    gpu_constraint: str | None = Field(
        None,
        description="The node features that jobs with a GPU require, as in `sbatch --constraint`.",
    )
    exclude: Annotated[str | None, BeforeValidator(_as_node_list)] = Field(
        None, description="The nodes that no job may run on, as in `sbatch --exclude`."
    )
    cpu_flags: Flags = Field(
        [],
        description="Further flags of `sbatch` for jobs without a GPU, such as "
        "`--reservation=ours`.",
    )
    gpu_flags: Flags = Field(
        [],
        description="Further flags of `sbatch` for jobs with a GPU, such as `--reservation=ours`.",
    )
    gpu_type: str | None = Field(
        None,
        description="The type of GPU that jobs ask for, such as `a100`. It is the TYPE in `sbatch "
        "--gres=gpu:TYPE:1`.",
    )
    gpus: Count = Field(
        1,
        description="The most GPUs that one training job may use, all on one node. A run without "
        "SLURM runs one GPU job at a time.",
    )
    training_cores: Count = Field(
        1,
        description="The most cores that one training may use under `device: cpu`. Raise it "
        "if you have more cores than models to train.",
    )
    max_hours: float = Field(
        24,
        gt=0,
        description="The longest time that one job may ask for, in hours. A training that reaches "
        "this limit resumes in a new job.",
    )
    cpu_max_hours: float | None = Field(
        None,
        gt=0,
        description="The longest time that a job on `cpu_partition` may ask for, in hours. The "
        "default is `max_hours`.",
    )
    driver_hours: float | None = Field(
        None,
        gt=0,
        description="The time limit of the job in which `submit.sh` runs Snakemake itself, in "
        "hours. The default is the longest time that a job on `cpu_partition` may ask for.",
    )
    max_memory_gb: float = Field(
        128, gt=0, description="The most memory that one job may ask for, in GB."
    )
    cpu_max_memory_gb: float | None = Field(
        None,
        gt=0,
        description="The most memory that a job on `cpu_partition` may ask for, in GB. The "
        "default is `max_memory_gb`.",
    )
    max_cpus: Count | None = Field(
        None,
        description="The most CPUs that one job may ask for. Without a limit, filter 6 on a GPU "
        "asks for 8, and a training for 2 with each GPU.",
    )
    max_queued_jobs: Count = Field(
        100, description="The most jobs of a run that may be queued or running at one time."
    )
    save_every_minutes: float = Field(
        15,
        gt=0,
        description="The minutes between two saves of a training's state. A job that is killed "
        "without warning loses at most this much training.",
    )
    mixed_precision: bool = Field(
        True,
        description="Whether training and filter 6 compute matrix products in 16 bits. They use "
        "bf16 on a GPU or CPU that has it, and fp16 on older GPUs.",
    )
    tensorboard: bool = Field(
        False,
        description="Whether each training also writes its curves for TensorBoard, to "
        "`results/NAME/tensorboard/`.",
    )
    pass_tokens: Count | None = Field(
        None,
        description="The most tokens that training sends through the model at once, in whole "
        "batches. By default a CPU takes one batch. A GPU takes a whole update, and halves that "
        "until it fits into memory.",
    )
    cuda_version: Annotated[str, AfterValidator(_check_cuda_version)] = Field(
        "12.6",
        description="The newest CUDA version that the GPU nodes' driver supports, as `nvidia-smi` "
        "shows it. It must be 12 or later, and it picks [PyTorch's "
        "build](cluster.md#cuda-versions).",
    )
    cuda_envs: bool | None = Field(
        None,
        description="Whether the conda environments get the CUDA build of PyTorch. By default "
        "they do if the study's `device` is `cuda`.",
    )

    def most_processes(self, device: str) -> int:
        """Of one training. Each has a GPU or a core."""
        cores = min(self.training_cores, self.max_cpus or self.training_cores)
        return self.gpus if device == "cuda" else cores

    def queue(self, kind: QueueKind) -> Queue:
        def key(common: str) -> str:
            """The queue's own setting, where it is given."""
            return f"{kind}_{common}" if getattr(self, f"{kind}_{common}", None) else common

        return Queue(
            kind,
            partition=getattr(self, f"{kind}_partition"),
            account=getattr(self, key("account")),
            qos=getattr(self, key("qos")),
            constraint=getattr(self, f"{kind}_constraint"),
            exclude=self.exclude,
            flags=getattr(self, f"{kind}_flags"),
            gpu_type=self.gpu_type,
            max_minutes=max(1, math.floor(60 * getattr(self, key("max_hours")))),
            max_memory_mb=max(1, math.floor(1000 * getattr(self, key("max_memory_gb")))),
            hours_key="cpu_max_hours" if kind == "cpu" else "max_hours",
            memory_key="cpu_max_memory_gb" if kind == "cpu" else "max_memory_gb",
        )

    @property
    def queues(self) -> list[Queue]:
        return [self.queue("cpu"), self.queue("gpu")]
