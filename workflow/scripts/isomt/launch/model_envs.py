"""Running one function in a model's env, for the commands that need PyTorch and no study."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from isomt.errors import IsomtError
from isomt.installation.paths import WORKFLOW_ROOT
from isomt.jobs.job import Job
from isomt.jobs.messages import PREFIX_VARIABLE
from isomt.launch.calls import ENVIRONMENT_OF_JOBS, SCRIPT_VARIABLE
from isomt.launch.conda import configure_conda, install_conda
from isomt.launch.cuda_envs import cuda_twin
from isomt.launch.scratch import link_to_scratch
from isomt.specs import Json, canonical
from isomt.storage.digests import file_digest
from isomt.study.config.loading import load_site
from isomt.study.plan.layout import CACHE
from isomt.study.plan.model import ENVS


def device_here() -> str:
    if not shutil.which("nvidia-smi"):
        return "cpu"
    listed = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True)
    return "cuda" if listed.stdout.startswith("GPU") else "cpu"


def _folder_with_envs() -> Path:
    """The working folder's, or else the checkout's. So no env is built twice."""
    places = (Path.cwd(), WORKFLOW_ROOT)
    return next((place for place in places if (place / CACHE / "envs").is_dir()), places[0])


def _python_of(name: str, device: str) -> Path:
    with chdir(_folder_with_envs()):
        site, file = load_site(), WORKFLOW_ROOT / "envs" / f"{name}.yaml"
        link_to_scratch(site)
        twin = cuda_twin(file, site.cuda_version) if device == "cuda" or site.cuda_envs else file
        envs = Path(CACHE, "envs").absolute()
        link = envs / "for-commands" / file_digest(twin)[:16]
        if not (link / "bin/python").exists():
            print(f"Finding or building the {name} env in {envs}", file=sys.stderr)
            install_conda()
            configure_conda(site.cuda_version)
            link.parent.mkdir(parents=True, exist_ok=True)
            _build(twin, envs, link)
    return link / "bin/python"


def _build(file: Path, envs: Path, link: Path) -> None:
    with TemporaryDirectory() as folder:
        settings = Path(folder, "settings.json")
        settings.write_text(json.dumps({"env": str(file), "link": str(link)}))
        options: Json = {"snakefile": WORKFLOW_ROOT / "workflow/env.smk", "directory": folder}
        options |= {"cores": 1, "sdm": "conda", "conda-prefix": envs, "configfile": settings}
        words = [f"--{key}={value}" for key, value in options.items()]
        built = subprocess.run(
            [sys.executable, "-m", "snakemake", "--workflow-profile=none", *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    if built.returncode:
        raise IsomtError(f"The env of {file} could not be built:\n{built.stderr[-2000:]}")


def start_in_env(
    kind: str, device: str, function: str, arguments: Json, **options: Any
) -> subprocess.Popen[str]:
    """It writes only to standard error, where it also says why it has failed."""
    python, job = _python_of(ENVS[kind], device), Job(function, canonical(arguments))
    process = subprocess.Popen(
        [python, ENVIRONMENT_OF_JOBS[SCRIPT_VARIABLE], function.split(":")[1]],
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        env=os.environ | ENVIRONMENT_OF_JOBS | {PREFIX_VARIABLE: "Error:"},
        text=True,
        **options,
    )
    assert process.stdin
    with process.stdin:
        json.dump([asdict(job)], process.stdin, default=str)
    return process
