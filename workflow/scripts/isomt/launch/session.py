"""One call of Snakemake: the settings that it runs with, and what it does before any job."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path
from typing import Any

from isomt.downloads.cache import forget_incomplete
from isomt.downloads.closed_hosts import closed_host_warnings
from isomt.downloads.connection import SILENT_HOSTS_VARIABLE
from isomt.errors import IsomtError
from isomt.files import WORKFLOW_ROOT, digest, read_json, read_tsv, remove, write_json, write_tsv
from isomt.launch import lookups
from isomt.launch.conda import configure_conda
from isomt.launch.cuda_envs import cuda_twin
from isomt.launch.failures import list_failures
from isomt.launch.recovery import Presence
from isomt.launch.resources import Resources
from isomt.launch.retries import RetryPolicy
from isomt.launch.scratch import link_to_scratch
from isomt.launch.slurm.queue import require_slurm
from isomt.launch.state import STATE
from isomt.study.changes import changed_keys
from isomt.study.config import Study
from isomt.study.forecast import Forecast
from isomt.study.loading import load_site, load_study
from isomt.study.plan import Plan
from isomt.study.site import Site

# Each cluster job reads the Snakefile afresh. This variable points it at its own run's settings.
_FROZEN_SETTINGS = "ISOMT_FROZEN_SETTINGS"
_SCRIPTS = WORKFLOW_ROOT / "workflow" / "scripts"


class Session:
    def __init__(
        self, config_files: Sequence[Path], overrides: Mapping[str, Any], is_job: bool
    ) -> None:
        if is_job and _FROZEN_SETTINGS in os.environ:
            frozen = read_json(Path(os.environ[_FROZEN_SETTINGS]))
            study, self.site = Study.model_validate(frozen["study"]), Site(**frozen["site"])
        else:
            study, self.site = load_study(config_files, overrides), load_site()
        self.plan = Plan(study)
        self._is_job, self.retry_policy = is_job, RetryPolicy()
        self.resources = Resources(self.site, study.device, self.retry_policy)
        link_to_scratch(self.site, study.name)
        configure_conda(self.site.cuda_version)
        os.environ.update(
            ISOMT_SCRIPTS=str(_SCRIPTS),
            PYTHONNOUSERSITE="1",
            PYTHONUTF8="1",
            POLARS_MAX_THREADS="1",
            TOKENIZERS_PARALLELISM="false",
        )
        self._presence = None if is_job else Presence(study.name)
        # Lives and dies with Snakemake's records of the parameters behind each result.
        self._tracked = STATE / f"{study.name}.tracked"
        if not is_job:
            self._refuse_edits_that_would_go_unnoticed()
            corpora, mtdata_cache = self.plan.corpora, Path(self.plan.layout.mtdata_cache)
            forget_incomplete(
                map(Path, corpora.mtdata_receipts), mtdata_cache, map(Path, corpora.hub_folders)
            )

    def _changed_keys(self) -> list[str]:
        last = Path(self.plan.layout.resolved_config)
        return changed_keys(read_json(last), self.resolved_config) if last.exists() else []

    def _refuse_edits_that_would_go_unnoticed(self) -> None:
        changes = [key for key in self._changed_keys() if key != "device"]
        if changes and not self._tracked.exists():
            root = self.plan.layout.root
            raise IsomtError(
                f"The config has changed since {root}/ was built ({', '.join(changes)}), and the "
                ".snakemake/ that built it is gone, so stale results would be kept. Bring that "
                f"folder back, undo the change, or delete all in {root}/ except store/; the rest "
                "is then rebuilt, and no stored model is trained again."
            )

    def env(self, name: str) -> str:
        cuda = self.site.cuda_envs
        cuda = self.plan.study.device == "cuda" if cuda is None else cuda
        file = WORKFLOW_ROOT / "envs" / f"{name}.yaml"
        return str(cuda_twin(file, self.site.cuda_version) if cuda else file)

    # A cluster job has its allocation already, and need not work these out again.
    def model_is_stored(self, wildcards: Any) -> bool:
        return not self._is_job and lookups.model_is_stored(self.plan, wildcards)

    def similarities_are_stored(self, wildcards: Any) -> bool:
        return not self._is_job and lookups.similarities_are_stored(self.plan, wildcards)

    def training_gpus(self, wildcards: Any) -> int:
        return self.plan.models.gpus(self.plan.models[wildcards.model], self.site.gpus)

    def training_minutes(self, wildcards: Any) -> float:
        model = self.plan.models[wildcards.model]
        return Forecast(self.plan).minutes_to_ask_for(model, self.training_gpus(wildcards))

    def env_digest(self, name: str) -> str:
        return digest(Path(self.env(name)).read_text())[:12]

    def code_digest(self, package: str) -> str:
        """A parameter of cheap jobs: an edit to their code reruns them, and a touch does not."""
        files = sorted((_SCRIPTS / "isomt" / package).glob("*.*"))
        return digest([file.read_text(encoding="utf-8") for file in files])[:12]

    @property
    def resolved_config(self) -> dict[str, Any]:
        return self.plan.study.model_dump(mode="json")

    def start(self, workflow: Any) -> None:
        """Called once jobs are about to run, so never in a dry run."""
        if self._presence:
            if workflow.non_local_exec:
                require_slurm()
            adopt = getattr(workflow.scheduler._executor, "adopt_earlier_jobs", None)
            self._presence.take_over(Path(self.plan.layout.store), adopt)
        if any(job.rule.name.startswith("download_") for job in workflow.dag.needrun_jobs()):
            self._prepare_downloads(workflow.scheduler)
        settings = {"study": self.resolved_config, "site": self.site.model_dump(mode="json")}
        frozen = STATE.resolve() / f"settings-{digest(settings)[:16]}.json"
        write_json(frozen, settings)
        os.environ[_FROZEN_SETTINGS] = str(frozen)
        self._record_start()

    def _prepare_downloads(self, scheduler: Any) -> None:
        scheduler.keepgoing = True  # one dead source must not stop the others
        silent_hosts = STATE.resolve() / f"{self.plan.study.name}.silent-hosts"
        remove(silent_hosts)
        os.environ[SILENT_HOSTS_VARIABLE] = str(silent_hosts)
        for warning in closed_host_warnings(self.plan.corpora.mtdata_ids):
            print(warning, file=sys.stderr)

    def report_failures(self, workflow: Any) -> None:
        print(list_failures(workflow.scheduler.failed, self.retry_policy), file=sys.stderr)

    def _record_start(self) -> None:
        config, runs = Path(self.plan.layout.resolved_config), Path(self.plan.layout.runs)
        if not config.exists():
            self._tracked.touch()
        if changes := self._changed_keys():
            print(
                f"The config has changed since the last run: {', '.join(changes)}", file=sys.stderr
            )
        write_json(config, self.resolved_config)
        row = {
            "started": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "isomt": version("isomt"),
            "snakemake": version("snakemake"),
            "commit": _commit(),
            "config_digest": digest(self.resolved_config)[:16],
        }
        write_tsv(runs, list(row), [*(read_tsv(runs) if runs.exists() else []), row])

    def refuse_taken_names(self, rule_names: Sequence[str]) -> None:
        for name in self.plan.targets.keys() & set(rule_names):
            raise IsomtError(f"The table or figure '{name}' has a rule's name; choose another.")


def _commit() -> str:
    if not (WORKFLOW_ROOT / ".git").exists():
        return "not a checkout"
    command = ["git", "-C", str(WORKFLOW_ROOT), "describe", "--always", "--dirty", "--abbrev=12"]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"
    except FileNotFoundError:
        return "unknown"
