"""The guard against a GPU job that quietly runs on the CPU, or in less precision than it says."""

import os
import socket

import torch

from isomt.errors import IsomtError, NodeError
from isomt.jobs import processor

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def require_device(device: str, count: int = 1, index: int = 0) -> None:
    """The job needs `count` GPUs, and this process computes on the one at `index`."""
    if device == "cpu":
        return
    needs = f"The study says `device: cuda` and this job needs {count} GPU"
    without = "To run without one, set `device: cpu`."
    if torch.version.cuda is None:
        raise IsomtError(
            f"{needs}, but this env's PyTorch has no CUDA; check `cuda_envs` in "
            f"profiles/site.yaml. {without}"
        )
    if fault := _gpu_fault(count, index):
        raise NodeError(
            f"{needs}, but on {socket.gethostname()} PyTorch for CUDA {torch.version.cuda} "
            f"{fault}; check `gpu_partition`, `gpu_type`, `gpus` and `cuda_version` in "
            f"profiles/site.yaml. {without}"
        )


def _gpu_fault(count: int, index: int) -> str | None:
    if (seen := torch.cuda.device_count()) < count:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", "unset")
        return f"sees {seen} (CUDA_VISIBLE_DEVICES is {visible})"
    try:  # a broken GPU is counted too, and so is one that this build has no code for
        torch.cuda.set_device(index)
        torch.ones(2, device="cuda").sum().item()
    except RuntimeError as error:
        return f"cannot compute on GPU {index} ({str(error).splitlines()[0]})"
    return None


def use_full_float32() -> None:
    """From the A100 on, cuDNN's LSTM rounds float32 to 10 bits (TF32) unless told not to."""
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False


def precision_on(device: str, asked: str) -> str:
    """`mixed` is bf16 where the hardware has it, as GPUs do from the A100 on."""
    if asked != "mixed":
        return asked
    if device == "cuda":
        return "bf16" if torch.cuda.get_device_capability() >= (8, 0) else "fp16"
    is_usable = processor.has_bf16() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return "bf16" if is_usable else "fp32"
