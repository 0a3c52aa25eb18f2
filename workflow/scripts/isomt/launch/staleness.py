"""Snakemake plans a job by its receipt, and never by a date or by the records in .snakemake/."""

from pathlib import Path
from typing import Any

from snakemake.dag import DAG
from snakemake.jobs import Job as SnakemakeJob
from snakemake.persistence import NO_PARAMS_CHANGE, ParamsChange
from snakemake.persistence.file import FilePersistence
from snakemake.settings.types import RerunTrigger
from snakemake.workflow import Workflow

from isomt.launch.calls import described


class _OtherSettings(ParamsChange):
    def __str__(self) -> str:
        return "its receipt is missing, or is of other settings"


def _compare_with_receipt(_: Any, snakemake_job: Any, file: Any = None) -> Any:
    """Snakemake asks only about parameters. The other causes go straight into its reason."""
    if not (job := described(snakemake_job)):
        return NO_PARAMS_CHANGE
    last, reason = job.last_receipt, snakemake_job.dag.reason(snakemake_job)
    if not last:
        reason.missing_output.update(
            path for path in snakemake_job.output if not Path(path).exists()
        )
        if reason.missing_output:
            return NO_PARAMS_CHANGE
    else:
        now = job.receipt()
        reason.code_changed = last.code != now.code
        reason.software_stack_changed = last.pins != now.pins
        reason.input_changed = list(last.inputs) != list(now.inputs)
        changed = {name for name, was in last.inputs.items() if now.inputs.get(name, was) != was}
        inputs = snakemake_job.input
        reason.updated_input.update(
            path for path in inputs if job.receipts.name_of(path) in changed
        )
        if last.settings == now.settings:
            return NO_PARAMS_CHANGE
    return _OtherSettings(only_new={job.function}, files=set(snakemake_job.output))


async def _no_date(_: Any) -> None:
    return None


def plan_by_receipts() -> None:
    Workflow.rerun_triggers = property(lambda _: {RerunTrigger.PARAMS})
    SnakemakeJob.output_mintime = property(_no_date)
    FilePersistence.has_metadata = lambda *_: True
    FilePersistence.has_outdated_metadata = lambda *_: False
    FilePersistence.params_changed = _compare_with_receipt
    # A touch would have a large output read again for its digest.
    check = DAG.check_and_touch_output

    def check_without_dates(*arguments: Any, **options: Any) -> Any:
        return check(*arguments, **options | {"no_touch": True, "check_output_mtime": False})

    DAG.check_and_touch_output = check_without_dates
