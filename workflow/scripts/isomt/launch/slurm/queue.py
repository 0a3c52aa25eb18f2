"""What squeue says of this user's jobs."""

import getpass
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from isomt.errors import IsomtError

JOB_NAME_PREFIX, DRIVER_NAME = "isomt_", "isomt-driver"  # as in profiles/slurm
_ENDED = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"),
    *("OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"),
}
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class QueuedJob:
    id: str
    state: str
    node: str
    partition: str
    reason: str
    name: str
    folder: str

    @property
    def is_live(self) -> bool:
        return self.state not in _ENDED

    @property
    def is_from_this_folder(self) -> bool:
        here = Path(self.folder).resolve() == Path.cwd().resolve()
        return here and self.name.startswith(JOB_NAME_PREFIX)


def list_jobs() -> dict[str, QueuedJob]:
    """Ended jobs too, until SLURM forgets them. sacct would need an accounting daemon."""
    # Without --all, an ordinary user is not shown the jobs of a hidden partition.
    options = ["--all", "--noheader", "--states=all", f"--user={getpass.getuser()}"]
    command = ["squeue", *options, "--format=%i|%T|%B|%P|%r|%j|%Z"]
    try:
        listing = subprocess.run(
            command, capture_output=True, errors="replace", check=True, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.SubprocessError) as error:
        cause = " ".join(str(getattr(error, "stderr", None) or error).split())
        raise IsomtError(f"SLURM does not answer ({cause}).") from None
    rows = (line.split("|", 6) for line in listing.stdout.splitlines())
    return {row[0]: QueuedJob(*row) for row in rows if len(row) == 7}


def will_free_a_place() -> bool:
    """Whether this user has a job that may end while Snakemake waits: any but Snakemake's own."""
    try:
        return any(job.is_live and job.name != DRIVER_NAME for job in list_jobs().values())
    except IsomtError:
        return False


def require_slurm() -> None:
    """Otherwise every job would fail, each with a message that hides the cause."""
    try:
        list_jobs()
    except IsomtError as error:
        raise IsomtError(f"{error} Start on a login node, or leave out --profile.") from None


def cancel(ids: Iterable[str]) -> None:
    subprocess.run(["scancel", *ids], capture_output=True, check=False)
