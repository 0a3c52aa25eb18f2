"""Running one function in a conda env, for the commands that need its libraries and no study."""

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
from isomt.study.config.loading import load_site
from isomt.study.plan.layout import CACHE


def device_here() -> str:
    if not shutil.which("nvidia-smi"):
        return "cpu"
    listed = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True)
    return "cuda" if listed.stdout.startswith("GPU") else "cpu"


def _folder_with_envs() -> Path:
    """The working folder's, or else the checkout's. So no env is built twice."""
    places = (Path.cwd(), WORKFLOW_ROOT)
    return next((place for place in places if (place / CACHE / "envs").is_dir()), places[0])


def _built(file: Path, envs: Path) -> Path | None:
    """Snakemake keeps a copy of each env's file beside it."""
    copies = (done.with_suffix(".yaml") for done in sorted(envs.glob("*.env_setup_done")))
    same = (copy for copy in copies if copy.is_file() and copy.read_text() == file.read_text())
    return next((copy.with_suffix("") / "bin/python" for copy in same), None)


def _python_of(name: str, device: str) -> Path:
    """A CUDA env serves the CPU too."""
    with chdir(_folder_with_envs()):
        site, file = load_site(), WORKFLOW_ROOT / "envs" / f"{name}.yaml"
        link_to_scratch(site)
        envs = Path(CACHE, "envs").absolute()
        if device == "cpu" and (python := _built(file, envs)):
            return python
        twin = cuda_twin(file, site.cuda_version)
        if python := _built(twin, envs):
            return python
        print(f"Building the {name} env in {envs}. That takes some minutes.", file=sys.stderr)
        install_conda()
        configure_conda(site.cuda_version)
        _build(twin if device == "cuda" else file, envs)
    return _python_of(name, device)


def _build(file: Path, envs: Path) -> None:
    with TemporaryDirectory() as folder:
        options: Json = {"snakefile": WORKFLOW_ROOT / "workflow/env.smk", "directory": folder}
        options |= {"cores": 1, "sdm": "conda", "conda-prefix": envs, "config": f"env={file}"}
        words = [f"--{key}={value}" for key, value in options.items()]
        built = subprocess.run(
            [sys.executable, "-m", "snakemake", "--workflow-profile=none", *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    if built.returncode or not _built(file, envs):
        raise IsomtError(f"The env of {file} could not be built:\n{built.stderr[-2000:]}")


def start_in_env(
    env: str, device: str, function: str, arguments: Json, **options: Any
) -> subprocess.Popen[str]:
    """It writes only to standard error, where it also says why it has failed."""
    python, job = _python_of(env, device), Job(function, canonical(arguments))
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
