"""What this machine's CPU is and can do. The planner asks too, so it needs no PyTorch."""

from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def _described(key: str) -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            name, _, value = line.partition(":")
            if name.strip() == key:
                return value.strip()
    return ""


def name() -> str:
    return f"{_described('model name')} (family {_described('cpu family')})"


def is_amd() -> bool:
    return _described("vendor_id") == "AuthenticAMD"


def has_bf16() -> bool:
    """Without these instructions bf16 is emulated, and slower than float32."""
    return "avx512_bf16" in _described("flags").split()
