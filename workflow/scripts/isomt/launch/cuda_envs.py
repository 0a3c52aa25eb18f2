"""The CUDA twin of each env that holds PyTorch: the same file, with the driver's build of it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from isomt.jobs.state import STATE
from isomt.storage.files import write_text


@dataclass(frozen=True)
class CudaBuild:
    major: int
    gpus: str
    pytorch: str
    companions: list[str] = field(default_factory=list)


BUILDS = (
    # cuDNN 9.11 dropped the V100.
    CudaBuild(12, "V100 to B200", "pytorch=2.10.*=cuda129*", companions=["libcudnn=9.10"]),
    CudaBuild(13, "T4 to B200, but no V100", "pytorch=2.10.*=cuda130*"),
)


def build_for(cuda_version: str) -> CudaBuild:
    """A driver runs any build of its own major version, and of earlier ones."""
    major = int(cuda_version.split(".")[0])
    return [build for build in BUILDS if build.major <= major][-1]


def cuda_twin(env: Path, cuda_version: str) -> Path:
    """Snakemake names an env by its file's text, so another build is another env."""
    build, text = build_for(cuda_version), env.read_text()
    packages = "".join(f"  - {package}\n" for package in (build.pytorch, *build.companions))
    text, holds_pytorch = re.subn(r"  - pytorch=.*\n", packages, text)
    if not holds_pytorch:
        return env
    twin = STATE.resolve() / "envs" / f"{env.stem}-cuda{build.major}.yaml"
    files = {twin: text}
    if (script := env.with_suffix(".post-deploy.sh")).exists():
        files[twin.with_suffix(".post-deploy.sh")] = script.read_text()
    for path, content in files.items():
        if not path.exists() or path.read_text() != content:
            write_text(path, content)
    return twin
