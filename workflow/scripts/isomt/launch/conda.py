"""Snakemake needs a `conda` program. This installs one from conda-forge, with Python alone."""

import asyncio
import os
import sys
from pathlib import Path

from isomt.storage.files import remove
from isomt.study.plan.layout import CACHE

# conda 26.7 takes the envs' `nodefaults` for a channel.
_PACKAGES = ["conda 25.11.*", "python 3.12.*"]


def _in_venv() -> bool:
    return sys.prefix != sys.base_prefix


def prefix() -> Path:
    return Path(sys.prefix if _in_venv() else CACHE).resolve() / "conda"


def is_installed() -> bool:
    return (prefix() / "installed").exists()


def install_conda() -> None:
    if is_installed():
        return
    from rattler import VirtualPackage, install, solve

    async def solve_and_install() -> None:
        records = await solve(["conda-forge"], _PACKAGES, virtual_packages=VirtualPackage.detect())
        await install(records, prefix(), prefix() / "downloads", show_progress=False)

    print(f"Installing conda in {prefix()}", file=sys.stderr)
    remove(prefix())
    asyncio.run(solve_and_install())
    if _in_venv():
        link = Path(sys.prefix) / "bin" / "conda"
        link.unlink(missing_ok=True)
        link.symlink_to(prefix() / "bin" / "conda")
    (prefix() / "installed").touch()


def configure_conda(cuda_version: str) -> None:
    if is_installed():
        os.environ["PATH"] = f"{prefix() / 'condabin'}{os.pathsep}{os.environ['PATH']}"
    os.environ.setdefault("CONDA_PKGS_DIRS", str(Path(CACHE).resolve() / "packages"))
    os.environ["CONDA_CHANNEL_PRIORITY"] = "strict"
    # A login node has no GPU, and conda would otherwise refuse the CUDA builds there.
    os.environ["CONDA_OVERRIDE_CUDA"] = cuda_version


if __name__ == "__main__":
    install_conda()
