"""Faster stand-ins for the PyTorch operations that take most of a small model's time on a CPU.

In mixed precision only the linear layers' products are in bf16, and all around them is float32.
"""

import ctypes
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from isomt.jobs import processor

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MASK_VALUES = 1 << 16
NARROWEST = 64  # a narrower layer gains less than compiling its kernels costs
# PyTorch gives float32 products to MKL, which leaves an AMD core's AVX-512 unused.
_MKL_IS_SLOW = processor.is_amd() and torch.backends.cpu.get_cpu_capability() == "AVX512"
VECTOR = 16  # float32 numbers in an AVX-512 register


def _goes_to_onednn(dtype: torch.dtype) -> bool:
    return dtype != torch.float32 or _MKL_IS_SLOW


def with_round_rows(rows: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """In that type, and filled up with zeros to one of a few sizes.

    oneDNN compiles a kernel for each shape, which takes longer than the product itself.
    """
    count = len(rows)
    step = 1 << max(3, count.bit_length() - 3)  # four sizes to each doubling
    if not (rows.is_cpu and _goes_to_onednn(dtype) and count % step):
        return rows.to(dtype).contiguous()
    rounded = rows.new_empty(count + -count % step, rows.size(1), dtype=dtype)
    rounded[:count], rounded[count:] = rows, 0
    return rounded


def _is_float32_for_onednn(rows: torch.Tensor) -> bool:
    return rows.is_cpu and rows.dtype == torch.float32 and _goes_to_onednn(rows.dtype)


def product(
    rows: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    """`rows @ weights.T + bias`, without a gradient."""
    if _is_float32_for_onednn(rows):
        return torch.ops.mkldnn._linear_pointwise(rows, weights, bias, "none", [], "")
    return rows @ weights.T if bias is None else torch.addmm(bias, rows, weights.T)


def weights_gradient(gradient: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """`gradient.T @ rows`. oneDNN copies the left one to transpose it, so that is the narrower."""
    if _is_float32_for_onednn(rows) and gradient.size(1) > rows.size(1):
        return product(rows.T, gradient.T).T
    return product(gradient.T, rows.T)


def _first_rows(rounded: torch.Tensor, like: torch.Size) -> torch.Tensor:
    """In float32. It is no view, since a model may change it in place."""
    return rounded.resize_(*like[:-1], rounded.size(1)).float()


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        states: torch.Tensor,
        weights: torch.Tensor,
        bias: torch.Tensor | None,
        dtype: torch.dtype,
    ) -> torch.Tensor:
        rows = with_round_rows(states.flatten(0, -2), dtype)
        context.save_for_backward(rows, weights)
        if dtype == torch.float32:
            return _first_rows(product(rows, weights, bias), states.shape)
        output = _first_rows(product(rows, weights.to(dtype)), states.shape)
        return output if bias is None else output.add_(bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        rows, weights = context.saved_tensors
        of_states, of_weights, of_bias, _ = context.needs_input_grad
        flat = gradient.flatten(0, -2)
        rounded, back = with_round_rows(flat, rows.dtype), weights.to(rows.dtype).T
        return (
            _first_rows(product(rounded, back), gradient.shape) if of_states else None,
            weights_gradient(rounded, rows).float() if of_weights else None,
            flat.sum(dim=0) if of_bias else None,
            None,
        )


# The parameters are named as PyTorch's are, since a model may pass them by name.


def linear(
    input: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    dtype: torch.dtype = torch.float32,
) -> torch.Tensor:
    is_plain = input.is_cpu and input.dtype == torch.float32 and input.dim() > 1
    if is_plain and _goes_to_onednn(dtype) and weight.numel() >= NARROWEST**2:
        return _Linear.apply(input, weight, bias, dtype)
    return functional.linear(input, weight, bias)


def dropout(
    input: torch.Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> torch.Tensor:
    """PyTorch draws 64 random bits for each element, where 16 are enough."""
    dropped = round(p * _MASK_VALUES)
    if not (training and input.dtype == torch.float32 and 0 < dropped < _MASK_VALUES):
        return functional.dropout(input, p, training, inplace)
    bits = torch.empty(-(-input.numel() // 4), dtype=torch.int64).random_(-(1 << 63), None)
    draws = bits.view(torch.int16)[: input.numel()].view(input.shape)
    kept = draws.ge_(dropped - _MASK_VALUES // 2).float().div_(1 - dropped / _MASK_VALUES)
    return input.mul_(kept) if inplace else input * kept


def softmax(input: torch.Tensor, dim: int | None = None, **options: Any) -> torch.Tensor:
    """Over fewer scores than fill a register, as in a short sentence, it is ten times as slow."""
    if input.is_cpu and dim in (-1, input.dim() - 1) and (width := input.size(-1)) < VECTOR:
        filled = functional.pad(input, (0, VECTOR - width), value=-torch.inf)
        return functional.softmax(filled, dim, **options)[..., :width]
    return functional.softmax(input, dim, **options)


class _StandingIn(TorchFunctionMode):
    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        self._stand_ins: dict[Any, Any] = {
            functional.linear: partial(linear, dtype=dtype),
            functional.dropout: dropout,
            functional.softmax: softmax,
        }

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return self._stand_ins.get(function, function)(*args, **kwargs or {})


def computing_in(dtype: torch.dtype, weights: torch.Tensor) -> AbstractContextManager[Any]:
    """For the forward pass of any model, wherever these weights of it lie."""
    if weights.is_cpu:
        return _StandingIn(dtype)
    place = weights.untyped_storage().device.type
    return nullcontext() if dtype == torch.float32 else torch.autocast(place, dtype)


@contextmanager
def tuned_for_training() -> Iterator[None]:
    # glibc hands each large tensor back to the kernel, which zeroes it again on every update.
    with suppress(OSError, AttributeError):
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 30)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    # Sharp attention makes numbers below 1e-38, on which a CPU is many times as slow.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
