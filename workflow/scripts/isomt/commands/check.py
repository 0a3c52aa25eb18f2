"""`isomt check`: what can be known of a study before it runs."""

import re
import shutil
import subprocess
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from boltons.iterutils import bucketize

from isomt.commands.damage import find_damage
from isomt.downloads.closed_hosts import closed_host_warnings
from isomt.downloads.local_copies import local_copy
from isomt.errors import IsomtError
from isomt.jobs.findings import in_brief
from isomt.launch.cuda_envs import build_for
from isomt.launch.resources import Request, driver_request
from isomt.launch.scratch import link_to_scratch
from isomt.launch.slurm import limits
from isomt.launch.snakemake import snakemake_command
from isomt.study.changes import finished_models
from isomt.study.config.loading import DEFAULT_CONFIG, SITE_FILE, load_site, load_study
from isomt.study.config.site import Site
from isomt.study.forecast import ASSUMPTIONS, Forecast
from isomt.study.plan.plan import Plan

_MOST_FOR_A_DRY_RUN = 300  # evaluations of one pair; Snakemake takes a minute for 2,000


def _dry_run(configs: list[Path]) -> str:
    # With more cores than any job takes, or Snakemake would cut its threads to this machine's.
    command = snakemake_command(["-n", "--cores", "1024", "--configfile", *map(str, configs)])
    planned = subprocess.run(command, capture_output=True, text=True)
    if planned.returncode:
        raise IsomtError(f"Snakemake cannot plan this study:\n{planned.stderr}{planned.stdout}")
    return planned.stdout + planned.stderr


def _job_counts(dry_run: str) -> dict[str, int]:
    rows = re.findall(r"^(\S+) +(\d+)$", dry_run, re.MULTILINE)
    return {rule: int(count) for rule, count in rows}


def _requests(dry_run: str) -> Iterator[Request]:
    jobs = re.findall(r"^rule (\S+):\n(?:    .*\n)*?    resources: (.*)", dry_run, re.MULTILINE)
    for rule, listed in jobs:
        resources = dict(re.findall(r"(\w+)=([^ ,]*)", listed))
        if "queue_slots" in resources:
            sizes = [resources[key] for key in ("cpus_per_task", "mem_mb", "runtime")]
            gpus = resources.get("gres", "0").split(":")[-1]
            yield Request(rule, *map(int, [*sizes, gpus]))


def _check_cluster(site: Site, planned: Iterable[Request]) -> None:
    if not shutil.which("sinfo"):
        print("SLURM is not here, so partitions were not checked.")
        return
    requests = sorted({driver_request(site), *planned})
    try:
        nodes = limits.list_nodes()
        faults = list(limits.partition_faults(site, nodes, requests))
        faults = faults or list(limits.refusals(site, requests))
    except subprocess.SubprocessError:
        print("SLURM does not answer, so partitions were not checked.")
        return
    if faults:
        raise IsomtError("\n  ".join([f"{SITE_FILE} needs mending:", *faults]))
    for warning in limits.ceiling_warnings(site, nodes, requests):
        print(f"Warning: {warning}")
    print("The partitions exist and fit.")


def _check_cuda_build(site: Site) -> None:
    build = build_for(site.cuda_version)
    print(f"CUDA envs take {build.pytorch}, which serves {build.gpus}.")
    if "no V100" in build.gpus and "v100" in f"{site.gpu_type} {site.gpu_constraint}".lower():
        raise IsomtError(f"{SITE_FILE}: CUDA 13 has no code for the V100; set cuda_version: 12.9")


def _check_addresses(plan: Plan, site: Site) -> None:
    from isomt.downloads.probing import online_faults

    downloads, held = plan.downloads, list(map(Path, site.local_copies))
    files = {
        file.at: file.safe_name
        for file in downloads.files.values()
        if not local_copy(file.at, file.sha256, held)
    }
    sources = files, downloads.mtdata_ids, list(downloads.hub_models.values())
    print(f"Asking for the first bytes of {sum(map(len, sources))} sources.", flush=True)
    if faults := online_faults(*sources, Path(plan.layout.mtdata_cache), held):
        raise IsomtError("\n- ".join([f"{len(faults)} of them cannot be downloaded:", *faults]))
    print(f"Every address answers{', or has a local copy' * bool(held)}.")


def _report_variants(forecast: Forecast) -> None:
    distinct = bucketize(forecast.distinct_models, lambda model: (model.experiment, model.variant))
    print(f"  models     {len(forecast.distinct_models):,}, when equal ones are counted once")
    for name, experiment in forecast.study.experiments.items():
        for variant in experiment.all_variants if len(experiment.all_variants) > 1 else []:
            models = distinct.get((name, variant), [])
            hours = f"{forecast.training_hours(models):,.1f} {forecast.speeds.unit}"
            cost = f"{len(models)} models, {hours}"
            print(f"    {name} {variant.name}: {cost if models else 'equal to an earlier one'}")


def _report_finished_models(plan: Plan) -> None:
    finished = list(finished_models(plan))
    changed = [model for model in finished if model.recipe_changes or model.data_changes]
    total = len(plan.trained)
    print(f"\nFinished models: {len(finished)} of {total}; changes touch {len(changed)}.")
    for model in changed:
        print(f"  {model.fate}")


def _report_jobs(configs: list[Path], forecast: Forecast, site: Site) -> list[Request]:
    """And return what they will ask of a cluster."""
    plan = forecast.plan
    if sum(len(evaluation.model.pairs) for evaluation in plan.evaluations) <= _MOST_FOR_A_DRY_RUN:
        dry_run = _dry_run(configs)
        jobs = _job_counts(dry_run)
        print(f"\nJobs to run: {jobs.get('total', 0)} ({jobs.get('train_model', 0)} for training).")
        if any(Path(model.record).exists() for model in plan.trained) and "train_model" in jobs:
            print("A training job whose model is in the store already only finds it.")
        return list(_requests(dry_run))
    waiting = sum(not Path(model.record).exists() for model in plan.trained)
    print(
        f"\nJobs to run: {waiting} for training. For so large a study, only `snakemake -n` counts"
    )
    print("the others, and the cluster is checked against training and the site's ceilings.")
    cpu, gpu = site.queue("cpu"), site.queue("gpu")
    processes = max((model.processes(site) for model in plan.trained), default=1)
    cores = 1 if plan.study.device == "cuda" else processes
    requests = [Request("the largest CPU job", cores, cpu.max_memory_mb, cpu.max_minutes)]
    if plan.study.device == "cuda":
        cpus = min(2 * processes, site.max_cpus or 2 * processes)
        requests += [
            Request("the largest training", cpus, gpu.max_memory_mb, gpu.max_minutes, processes)
        ]
    return requests


def check_study(configs: list[Path], online: bool) -> None:
    configs = configs or [DEFAULT_CONFIG]
    plan, site = Plan(load_study(configs)), load_site()
    link_to_scratch(site, plan.study.name)
    print(f"{' + '.join(map(str, configs))} is valid, and its local files exist.")
    for warning in closed_host_warnings(plan.downloads.mtdata_ids):
        print(warning)
    if online:
        _check_addresses(plan, site)
    if damage := list(dict.fromkeys(find_damage(plan))):
        raise IsomtError("\n- ".join([f"{plan.layout.root}/ has damaged files:", *damage]))
    forecast = Forecast(plan, site.mixed_precision)
    requests = _report_jobs(configs, forecast, site)
    free = shutil.disk_usage(site.scratch or ".").free / 1e9
    print(textwrap.fill(f"Targets: {', '.join(['download', 'audit', *plan.targets.named])}.", 100))
    print("For the whole study, roughly:")
    print(
        f"  disk       {forecast.gigabytes:,.0f} GB ({free:,.0f} GB are free), with the conda envs"
    )
    print(f"  files      {forecast.files:,}")
    training = forecast.training_hours(forecast.distinct_models)
    print(
        f"  {forecast.speeds.unit}  {training:,.1f} for training, "
        f"{forecast.embedding_hours:,.1f} for filter 6"
    )
    _report_variants(forecast)
    print("These assume:", *ASSUMPTIONS, forecast.speeds.assumption, sep="\n  ")
    if forecast.gigabytes > free:
        print(f"Warning: a run from nothing would fill the disk. Set `scratch` in {SITE_FILE}.")
    _report_finished_models(plan)
    if found := in_brief(plan.findings(), plan.layout.findings):
        print(f"\n{found}")
    print()
    if plan.study.device == "cuda":
        _check_cuda_build(site)
        requests.append(Request("a GPU job", 1, 1000, 1, gpus=1))  # even if none is planned now
    _check_cluster(site, requests)
