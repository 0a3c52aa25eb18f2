"""`isomt check`: what can be known of a study before it runs."""

import re
import shutil
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path

from isomt.errors import IsomtError, unknown
from isomt.launch.scratch import link_to_scratch
from isomt.launch.snakemake import snakemake_command
from isomt.study.changes import finished_models
from isomt.study.forecast import ASSUMPTIONS, Forecast
from isomt.study.loading import DEFAULT_CONFIG, SITE_FILE, load_site, load_study
from isomt.study.plan import Plan
from isomt.study.site import Site


def _minutes(limit: str) -> float:
    """SLURM's [days-]hours:minutes:seconds, minutes:seconds, or `infinite`."""
    match = re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", limit)
    days, hours, minutes = (int(it or 0) for it in match.groups()) if match else (0, 0, 0)
    return (days * 24 + hours) * 60 + minutes if match else float("inf")


def partition_faults(site: Site, listing: str) -> Iterator[str]:
    """From sinfo's lines of `partition|time limit|gres`."""
    rows = [line.split("|") for line in listing.splitlines()]
    default = next((name.rstrip("*") for name, *_ in rows if name.endswith("*")), "")
    for key in ("cpu_partition", "gpu_partition"):
        for name in (getattr(site, key) or default).split(","):
            own = [row for row in rows if row[0].rstrip("*") == name]
            if not own:
                yield f"{key}: {unknown('partition', name, {row[0].rstrip('*') for row in rows})}"
            elif key == "gpu_partition":
                wanted = f"gpu:{site.gpu_type}:" if site.gpu_type else "gpu:"
                if not any(wanted in gres for *_, gres in own):
                    offered = ", ".join(sorted({gres for *_, gres in own}))
                    yield f"{key}: {name} has no '{wanted[:-1]}' (only {offered}); see gpu_type"
                if 60 * site.max_hours > _minutes(own[0][1]):
                    yield f"max_hours: {site.max_hours:g} is over the limit of {name}, {own[0][1]}"


def _check_cluster(site: Site) -> None:
    if not shutil.which("sinfo"):
        print("SLURM is not here, so partitions were not checked.")
        return
    command = ["sinfo", "--noheader", "--format", "%P|%l|%G"]
    try:
        listing = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except subprocess.SubprocessError:
        print("SLURM does not answer, so partitions were not checked.")
        return
    if faults := list(partition_faults(site, listing.stdout)):
        raise IsomtError("\n  ".join([f"{SITE_FILE} needs mending:", *faults]))
    print("The partitions exist and fit.")


def _jobs(configs: list[Path]) -> dict[str, int]:
    command = snakemake_command(["-n", "--quiet", "rules", "--configfile", *map(str, configs)])
    planned = subprocess.run(command, capture_output=True, text=True)
    if planned.returncode:
        raise IsomtError(f"Snakemake cannot plan this study:\n{planned.stderr}{planned.stdout}")
    rows = re.findall(r"^(\S+) +(\d+)$", planned.stdout + planned.stderr, re.MULTILINE)
    return {rule: int(count) for rule, count in rows}


def _report_finished_models(plan: Plan) -> None:
    finished = list(finished_models(plan))
    changed = [it for it in finished if it[1] or it[2]]
    total = len(plan.models.trained)
    print(f"\nFinished models: {len(finished)} of {total}; changes touch {len(changed)}.")
    for model, recipe, data in changed:
        if recipe:
            print(f"  {model.id}: will be retrained; changed: {', '.join(recipe)}")
        else:
            print(f"  {model.id}: retrained if its rows differ; changed: {', '.join(data)}")


def check_study(configs: list[Path]) -> None:
    configs = configs or [DEFAULT_CONFIG]
    plan, site = Plan(load_study(configs)), load_site()
    link_to_scratch(site, plan.study.name)
    print(f"{' + '.join(map(str, configs))} is valid, and its local files exist.")
    jobs, forecast = _jobs(configs), Forecast(plan)
    free = shutil.disk_usage(site.scratch or ".").free / 1e9
    print(f"\nJobs to run: {jobs.get('total', 0)} ({jobs.get('train_model', 0)} for training).")
    print(textwrap.fill(f"Targets: {', '.join(['download', 'audit', *plan.targets])}.", 100))
    print("For the whole study, roughly:")
    print(f"  disk       {forecast.gigabytes:,.0f} GB ({free:,.0f} GB are free)")
    print(f"  files      {forecast.files:,}")
    print(
        f"  GPU hours  {forecast.training_hours:,.1f} for training, "
        f"{forecast.embedding_hours:,.1f} for filter 6"
    )
    print("These assume:", *ASSUMPTIONS, sep="\n  ")
    if plan.study.device == "cpu":
        print("With `device: cpu` no GPU is used, and that work takes far longer.")
    if forecast.gigabytes > free:
        print(f"Warning: a run from nothing would fill the disk. Set `scratch` in {SITE_FILE}.")
    _report_finished_models(plan)
    print()
    _check_cluster(site)
