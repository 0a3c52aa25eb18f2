"""The rule's side of a job: its `params` and its `shell`. `isomt.jobs.running` is the other side.

A rule's named inputs, outputs and arguments are the parameters of one function. The input `after`
is none: it only orders jobs, unless an argument names its files.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from isomt.installation.code_digests import code_digest, pins_digest
from isomt.installation.paths import WORKFLOW_ROOT
from isomt.jobs.job import Job
from isomt.jobs.messages import WATCHER_VARIABLE
from isomt.specs import Json, canonical

SCRIPT_VARIABLE = "ISOMT_RUN_JOB"
ENVIRONMENT_OF_JOBS = {
    SCRIPT_VARIABLE: str(WORKFLOW_ROOT / "workflow" / "scripts" / "run_job.py"),
    "PYTHONNOUSERSITE": "1",
    "PYTHONUTF8": "1",
    "POLARS_MAX_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


def _fields_of(job: Job) -> Json:
    return {entry.name: getattr(job, entry.name) for entry in fields(job)}


def _of_job(value: Any, wildcards: Any) -> Any:
    return value(wildcards) if callable(value) else value


@dataclass
class Calls:
    study: str  # its folder
    companions: dict[str, list[Job]] = field(default_factory=dict)  # by their leader's first output

    def params(
        self,
        function: str,
        env: str | Callable[[Any], str],
        version: int | None = None,
        rerun_on: Any = None,
        unrecorded: Json | None = None,
        is_shared: bool = False,
        is_brief: bool = False,
        all_arguments: Callable[[Any], Json] | None = None,
        **arguments: Any,
    ) -> dict[str, Any]:
        """Each argument is a value, or a function of the wildcards.

        Without a `version`, an edit to any code that the function reaches has the job done again.
        That is for cheap jobs. `rerun_on` is anything else that should. A brief job may share its
        process with others of its env.
        """

        def as_json(wildcards: Any, input: Any, output: Any) -> str:
            def values(given: Json) -> Json:
                return {name: _of_job(value, wildcards) for name, value in given.items()}

            files = {name: paths for name, paths in input.items() if name != "after"}
            further = all_arguments(wildcards) if all_arguments else {}
            code = code_digest(function.split(":")[0], version)
            job = Job(
                function,
                canonical(files | values(arguments) | further),
                canonical(values(unrecorded or {})),
                list(input),
                dict(output.items()),
                dict(wildcards.items()),
                study=self.study if output[0].startswith(f"{self.study}/") else "",
                code=f"{code} {_of_job(rerun_on, wildcards) or ''}",
                pins=pins_digest(_of_job(env, wildcards), version is not None),
                is_shared=is_shared,
                process=_of_job(env, wildcards) if is_brief else "",
            )
            return json.dumps([job, *self.companions.get(output[0], [])], default=_fields_of)

        return {"function": function.split(":")[1], "jobs": as_json}  # the first is for `ps`


def command(*settings: str) -> str:
    """`settings` are arguments whose change reruns nothing, such as `resources.device`."""
    words = "".join(f" {setting.split('.')[-1]}={{{setting}:q}}" for setting in settings)
    # With exec, a SIGTERM ends no shell before a trainer has saved.
    python = f'exec python "${SCRIPT_VARIABLE}" {{params.function}}{words}'
    return f"{WATCHER_VARIABLE}=3 {python} <<<{{params.jobs:q}} 3>&2 &>{{log:q}}"


def described(snakemake_job: Any) -> Job | None:
    """None for a download, and for a rule that only names targets."""
    if not (listed := snakemake_job.params.get("jobs")):
        return None
    job = Job(**json.loads(listed)[0] | {"log": str(snakemake_job.log[0])})
    return job if job.study else None
