"""A record of each job in the queue, by which a later Snakemake knows it and takes it on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isomt.jobs.state import STATE
from isomt.launch.grouping import members
from isomt.storage.digests import digest
from isomt.storage.files import read_json, remove, write_json
from isomt.study.config.site import Site

_FOLDER = STATE / "jobs"
_SETTINGS_OF_THE_DRIVER = {"driver_hours", "max_queued_jobs"}


def fingerprint(job: Any, site: Site) -> str:
    """Of all that would make us submit a job differently today."""
    inputs = {str(path): Path(path).stat().st_mtime_ns for path in job.input}
    settings = site.model_dump(exclude=_SETTINGS_OF_THE_DRIVER), job.resources.get("device")
    outputs = [str(path) for member in members(job) for path in member.output]
    params = [str(value) for member in members(job) for value in member.params]
    return digest([outputs, dict(sorted(inputs.items())), params, settings])


def success_mark(token: str) -> Path:
    """The job writes it last. SLURM forgets an ended job within minutes, and this stays."""
    return _FOLDER / f"{token}.done"


@dataclass(frozen=True)
class Submission:
    token: str
    slurm_id: str
    fingerprint: str
    slurm_log: str

    @property
    def _record(self) -> Path:
        return _FOLDER / f"{self.token}.json"

    @property
    def has_succeeded(self) -> bool:
        return success_mark(self.token).exists()

    def save(self) -> None:
        write_json(self._record, vars(self))

    def forget(self) -> None:
        remove(self._record)
        remove(success_mark(self.token))


def earlier_submissions() -> Iterator[Submission]:
    _FOLDER.mkdir(parents=True, exist_ok=True)
    for record in sorted(_FOLDER.glob("[!.]*.json")):
        yield Submission(**read_json(record))
