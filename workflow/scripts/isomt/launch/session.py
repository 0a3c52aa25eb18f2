"""One call of Snakemake: the settings that it runs with, and what it does around its jobs."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from isomt.downloads.addresses import shown, shown_in, with_addresses
from isomt.downloads.cache import forget_incomplete
from isomt.downloads.closed_hosts import closed_host_warnings
from isomt.downloads.connection import SILENT_HOSTS_VARIABLE
from isomt.downloads.secret_keeping import hand_to_jobs
from isomt.errors import IsomtError
from isomt.installation.paths import WORKFLOW_ROOT
from isomt.jobs import findings
from isomt.jobs.state import STATE
from isomt.launch import lookups, patches
from isomt.launch.calls import ENVIRONMENT_OF_JOBS, Calls
from isomt.launch.conda import configure_conda
from isomt.launch.cuda_envs import cuda_twin
from isomt.launch.dispatch import Dispatch
from isomt.launch.failures import list_failures
from isomt.launch.grouping import EvaluationGroups
from isomt.launch.history import History
from isomt.launch.leftovers import remove_leftovers
from isomt.launch.recovery import Presence
from isomt.launch.resources import Resources
from isomt.launch.retries import RetryPolicy
from isomt.launch.scratch import link_to_scratch
from isomt.launch.scrubbing import scrub_secrets
from isomt.launch.slurm.queue import require_slurm
from isomt.launch.staleness import plan_by_receipts
from isomt.launch.watching.watcher import Watcher
from isomt.storage.digests import digest
from isomt.storage.files import PRIVATE, read_json, remove, write_json, write_tsv
from isomt.study.changes import changed_models
from isomt.study.config.loading import load_site, load_study
from isomt.study.config.site import Site
from isomt.study.config.study import Study
from isomt.study.forecast import Forecast
from isomt.study.plan.plan import Plan
from isomt.study.plan.trained import TrainedModel

# Each cluster job reads the Snakefile afresh. This variable points it at its own run's settings.
_FROZEN_SETTINGS = "ISOMT_FROZEN_SETTINGS"


def _settings(workflow: Any) -> tuple[Study, Site]:
    """config/config.yaml, or the --configfile in its place."""
    if not workflow.is_main_process and _FROZEN_SETTINGS in os.environ:
        frozen = read_json(Path(os.environ[_FROZEN_SETTINGS]))
        study = Study.model_validate(frozen["study"])
        study.spellings.update(frozen["spellings"])
        return study, Site.model_validate(frozen["site"])
    return load_study(workflow.overwrite_configfiles, workflow.config_settings.config), load_site()


class Session:
    def __init__(self, workflow: Any) -> None:
        gc.freeze()  # spares each cluster job the collection of all that Snakemake has imported
        study, self.site = _settings(workflow)
        self._workflow, self.plan, self._history = workflow, Plan(study), History(study)
        self._retry_policy = RetryPolicy()
        self.resources = Resources(self.site, study.device, self._retry_policy)
        self.evaluation_group = EvaluationGroups(workflow, self.plan)
        link_to_scratch(self.site, study.name)
        configure_conda(self.site.cuda_version)
        os.environ.update(ENVIRONMENT_OF_JOBS)
        patches.apply_to_any_workflow(workflow)
        plan_by_receipts()
        self.calls = Calls(self.plan.layout.root)
        self._dispatch = Dispatch(self.calls)
        self._dispatch.install()
        patches.run_groups_in_turn(self.site)
        # Without a scheduler, every job would take the first GPU.
        for resource, limit in {"queue_slots": self.site.max_queued_jobs, "gpu_slots": 1}.items():
            if resource not in workflow.global_resources:
                workflow.register_resource(resource, limit)
        if workflow.is_main_process:
            self._take_charge()

    def _take_charge(self) -> None:
        """What a cluster job's own Snakemake must not do again."""
        patches.apply_to_the_driver(self.site, self._retry_policy)
        patches.spare_the_user(self._workflow)
        self._presence = Presence(self.plan.study.name)
        sys.argv[:] = map(shown_in, sys.argv)  # Snakemake logs its command, with any --config
        if not self._workflow.output_settings.dryrun:
            scrub_secrets(self.plan.layout)
        downloads, mtdata_cache = self.plan.downloads, Path(self.plan.layout.mtdata_cache)
        receipts, models = map(Path, downloads.mtdata_receipts), map(Path, downloads.hub_folders)
        forget_incomplete(receipts, mtdata_cache, models)

    def env(self, name: str) -> str:
        cuda = self.site.cuda_envs
        cuda = self.plan.study.device == "cuda" if cuda is None else cuda
        file = WORKFLOW_ROOT / "envs" / f"{name}.yaml"
        return str(cuda_twin(file, self.site.cuda_version) if cuda else file)

    def env_digest(self, name: str) -> str:
        return digest(Path(self.env(name)).read_text())[:12]

    def _trained(self, wildcards: Any) -> TrainedModel:
        model = self.plan.models[wildcards.model]
        assert isinstance(model, TrainedModel)
        return model

    # A cluster job has its allocation already, and need not work these out again.
    def model_is_stored(self, wildcards: Any) -> bool:
        return self._workflow.is_main_process and lookups.model_is_stored(self._trained(wildcards))

    def similarities_are_stored(self, wildcards: Any) -> bool:
        is_driver, study = self._workflow.is_main_process, self.plan.study
        return is_driver and lookups.similarities_are_stored(study, **dict(wildcards.items()))

    def tensorboard_folder(self, wildcards: Any) -> str | None:
        folder = self.plan.layout.tensorboard.format(model=wildcards.model)
        return folder if self.site.tensorboard else None

    def training_processes(self, wildcards: Any) -> int:
        return self._trained(wildcards).processes(self.site)

    def training_minutes(self, wildcards: Any) -> float:
        forecast = Forecast(self.plan, self.site.mixed_precision)
        model, processes = self._trained(wildcards), self.training_processes(wildcards)
        return forecast.minutes_to_ask_for(model, processes)

    def refuse_taken_names(self) -> None:
        for name in self.plan.targets.named.keys() & {rule.name for rule in self._workflow.rules}:
            raise IsomtError(
                f"The table or figure '{name}' has a rule's name: one of the workflow's Snakemake "
                "rules is called that too. Rename it under `tables` or `figures`."
            )

    def start(self) -> None:
        """Called once jobs are about to run, so never in a dry run."""
        workflow = self._workflow
        if workflow.non_local_exec:
            require_slurm()
        adopt = getattr(workflow.scheduler._executor, "adopt_earlier_jobs", None)
        self._presence.take_over(Path(self.plan.layout.store), adopt)
        if any(job.rule.name.startswith("download_") for job in workflow.dag.needrun_jobs()):
            self._prepare_downloads()
        if workflow.non_local_exec:
            self._freeze_settings()
        self._history.note_start(sorted(workflow.dag_settings.targets) or ["all"])
        self._name_models_to_retrain()
        write_json(Path(self.plan.layout.contents), self.plan.contents)
        remove_leftovers(self.plan)
        self._watcher = Watcher(workflow, self.plan)
        self._retry_policy.when_given_up = self._watcher.note_failure
        self._watcher.start()

    def _name_models_to_retrain(self) -> None:
        jobs = self._workflow.dag.needrun_jobs()
        planned = {job.wildcards.model for job in jobs if job.rule.name == "train_model"}
        fates = (
            [model.fate for model in changed_models(self.plan) if model.id in planned]
            if planned
            else []
        )
        if fates:
            print("Finished models that this run touches:", *fates, sep="\n  ", file=sys.stderr)

    def _prepare_downloads(self) -> None:
        self._workflow.scheduler.keepgoing = True  # one dead source must not stop the others
        silent_hosts = STATE.resolve() / f"{self.plan.study.name}.silent-hosts"
        remove(silent_hosts)
        os.environ[SILENT_HOSTS_VARIABLE] = str(silent_hosts)
        hand_to_jobs(self.plan.downloads.address_of_path, STATE.resolve())
        for warning in closed_host_warnings(self.plan.downloads.mtdata_ids):
            print(warning, file=sys.stderr)

    def _freeze_settings(self) -> None:
        sections = {"study": self.plan.study, "site": self.site}
        settings = {name: section.model_dump(mode="json") for name, section in sections.items()}
        settings["spellings"] = self.plan.study.spellings
        frozen = STATE.resolve() / f"settings-{digest(settings)[:16]}.json"
        has_secret = with_addresses(shown, settings) != settings
        write_json(frozen, settings, PRIVATE if has_secret else None)
        os.environ[_FROZEN_SETTINGS] = str(frozen)

    def _end(self, last_words: str) -> None:
        """No rule writes the findings, so that a partial or failed run leaves them too."""
        self._watcher.stop()
        found, table = self.plan.findings(), self.plan.layout.findings
        with suppress(IsomtError):  # a full disk, which the last words tell
            write_tsv(Path(table), findings.COLUMNS, map(asdict, found))
        spared = self._dispatch.passed_over
        tally = f"{spared} of the planned jobs had nothing new to compute." if spared else ""
        words = "\n".join(filter(None, [tally, findings.in_brief(found, table), last_words]))
        if words:
            atexit.register(print, words, file=sys.stderr)  # after Snakemake's own

    def finish(self) -> None:
        is_whole = any(job.rule.name == "all" for job in self._workflow.dag.jobs)
        if is_whole:
            self._history.note_all_results_built()
        self._end(f"Start with {self.plan.layout.report}." if is_whole else "")

    def report_failures(self) -> None:
        self._end(list_failures(self._workflow.scheduler.failed, self._retry_policy))
