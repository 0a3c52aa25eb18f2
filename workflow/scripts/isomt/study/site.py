"""profiles/site.yaml: what depends on the machine and never on the science."""

from pydantic import Field

from isomt.study.section import Count, Location, Section


class Site(Section):
    """The cluster's settings, in `profiles/site.yaml`. No change here retrains anything."""

    scratch: Location | None = Field(
        None, description="A folder for all that is big: envs, caches, results, temporary files."
    )
    account: str | None = Field(None, description="SLURM account.")
    qos: str | None = Field(None, description="SLURM quality of service.")
    cpu_partition: str | None = Field(None, description="By default the cluster's default.")
    gpu_partition: str | None = Field(None, description="By default the cluster's default.")
    gpu_type: str | None = Field(None, description="As in `--gres=gpu:TYPE:1`.")
    gpus: Count = Field(
        1, description="The most GPUs for one training job. A local run has one GPU job at a time."
    )
    max_hours: float = Field(24, gt=0, description="The longest job. Training resumes after it.")
    driver_hours: float | None = Field(
        None, gt=0, description="The time limit of Snakemake's own job; by default `max_hours`."
    )
    max_memory_gb: float = Field(128, gt=0, description="The most memory for one job.")
    max_queued_jobs: Count = Field(100, description="The most jobs queued or running.")
    save_every_minutes: float = Field(
        15, gt=0, description="The most training that a sudden kill can cost."
    )
    mixed_precision: bool = Field(True, description="Train in fp16 on GPUs.")
    cuda_version: str = Field("12.6", description="The newest CUDA that the nodes' driver runs.")
    cuda_envs: bool | None = Field(
        None, description="Use the CUDA builds; by default when the study's `device` is `cuda`."
    )
