"""The guard against a GPU job that quietly runs on the CPU."""

import os

import torch

from isomt.errors import IsomtError


def require_device(device: str, count: int = 1) -> None:
    if device == "cpu" or torch.cuda.device_count() >= count:
        return
    if torch.version.cuda is None:
        cause = "this env's PyTorch has no CUDA; check `cuda_envs` in profiles/site.yaml"
    else:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", "unset")
        cause = (
            f"PyTorch for CUDA {torch.version.cuda} sees {torch.cuda.device_count()} "
            f"(CUDA_VISIBLE_DEVICES is {visible}); check `gpu_partition`, `gpus` and "
            "`cuda_version` in profiles/site.yaml"
        )
    raise IsomtError(
        f"The study says `device: cuda` and this job needs {count} GPU, but {cause}. "
        "To run without one, set `device: cpu`."
    )
