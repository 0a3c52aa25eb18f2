"""The demo's time and BLEU beside the last release's, and what starting a job costs.

.venv/bin/python benchmarks/demo.py
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from isomt.storage.files import read_tsv
from processes import released_checkout, run
from synthetic_text import ROOT

_SNAKEMAKE = [Path(sys.executable).with_name("snakemake"), "--configfile", "config/demo.yaml"]
_AS_A_USER = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
_JOBS = {
    "corpus": "isomt.corpus.filtering.shards",
    "fairseq": "isomt.translation.fairseq_models.from_checkpoint",
    "report": "isomt.report.writing",
}


def present_checkout(folder: Path) -> Path:
    for name in ("workflow", "envs", "config", "profiles", "resources"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


def demo(name: str, checkout: Path) -> float:
    (checkout / "cache").symlink_to(ROOT / "cache")
    # Each checkout's own package, and not the installed one.
    options = {"cwd": checkout, "env": _AS_A_USER | {"PYTHONPATH": f"{checkout}/workflow/scripts"}}
    run(*_SNAKEMAKE, "--cores", "2", "--conda-create-envs-only", **options)
    cost = run(*_SNAKEMAKE, "--cores", "2", **options)
    rows = read_tsv(checkout / "results/demo/metrics.tsv")
    bleu = fmean(float(row["value"]) for row in rows if row["metric"] == "bleu")
    times = f"{cost.seconds:.0f} s\t{cost.cpu_seconds:.0f} CPU s"
    print(f"demo of {name}\t{times}\tmean BLEU {bleu:.2f}", flush=True)
    return cost.seconds


def starting() -> None:
    for env, module in _JOBS.items():
        code = f"from isomt.jobs.imports import import_heavy; import_heavy({module!r})"
        command = ROOT / f"cache/envs/by-name/{env}/bin/python", "-c", code
        costs = [run(*command, cwd=ROOT / "workflow/scripts", env=_AS_A_USER) for _ in range(2)]
        print(f"starting a job in the {env} env\t{min(cost.seconds for cost in costs):.1f} s")


if __name__ == "__main__":
    starting()
    with tempfile.TemporaryDirectory() as scratch:
        now = demo("isomt", present_checkout(Path(scratch, "present")))
        before = demo("the last release", released_checkout(Path(scratch, "released")))
    print(f"demo\t{before / now:.2f} times")
