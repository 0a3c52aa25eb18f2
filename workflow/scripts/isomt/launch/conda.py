"""Snakemake needs a `conda` program. This installs one from conda-forge, with Python alone."""

import asyncio
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from isomt.files import remove
from isomt.study.layout import CACHE

# conda 26.7 takes the envs' `nodefaults` for a channel.
_PACKAGES = ["conda 25.11.*", "python 3.12.*"]


def _in_venv() -> bool:
    return sys.prefix != sys.base_prefix


def _prefix() -> Path:
    return Path(sys.prefix if _in_venv() else CACHE).resolve() / "conda"


def _is_installed() -> bool:
    return (_prefix() / "installed").exists()


def install_conda() -> None:
    if _is_installed():
        return
    from rattler import VirtualPackage, install, solve

    async def solve_and_install() -> None:
        records = await solve(["conda-forge"], _PACKAGES, virtual_packages=VirtualPackage.detect())
        await install(records, _prefix(), _prefix() / "downloads", show_progress=False)

    print(f"Installing conda in {_prefix()}", file=sys.stderr)
    remove(_prefix())
    asyncio.run(solve_and_install())
    # Every job starts conda, which would compile itself each time where it may not write bytecode.
    compile_all = ["-m", "compileall", "-qq", "-x", "/tests?/", _prefix() / "lib"]
    subprocess.run([_prefix() / "bin" / "python", *map(str, compile_all)], check=False)
    if _in_venv():
        link = Path(sys.prefix) / "bin" / "conda"
        link.unlink(missing_ok=True)
        link.symlink_to(_prefix() / "bin" / "conda")
    (_prefix() / "installed").touch()


def configure_conda(cuda_version: str) -> None:
    if _is_installed():
        os.environ["PATH"] = f"{_prefix() / 'condabin'}{os.pathsep}{os.environ['PATH']}"
    os.environ.setdefault("CONDA_PKGS_DIRS", str(Path(CACHE).resolve() / "packages"))
    os.environ["CONDA_CHANNEL_PRIORITY"] = "strict"
    # Snakemake looks for that setting in ~/.condarc alone, and would warn on every start.
    logging.getLogger("snakemake.logging").addFilter(
        lambda record: "strict channel priorities" not in str(record.msg)
    )
    # A login node has no GPU, and conda would otherwise refuse the CUDA builds there.
    os.environ["CONDA_OVERRIDE_CUDA"] = cuda_version


def plan_without_conda_if_missing(workflow: Any) -> None:
    """A dry run or a graph starts no job, yet Snakemake would ask conda for its version."""
    if workflow.output_settings.dryrun and not shutil.which("conda"):
        workflow.deployment_settings.deployment_method = frozenset()


if __name__ == "__main__":
    install_conda()
