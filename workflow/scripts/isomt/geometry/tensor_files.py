"""The arrays of a .pt or .safetensors file. PyTorch is not needed, and no code of a file is run."""

import io
import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import safetensors.numpy

from isomt.errors import IsomtError

UNNAMED = "states"
_STORAGES = {
    **{"Double": "<f8", "Float": "<f4", "Half": "<f2", "BFloat16": ml_dtypes.bfloat16},
    **{"Long": "<i8", "Int": "<i4", "Short": "<i2", "Char": "i1", "Byte": "u1", "Bool": "?"},
}


def _tensor(
    storage: np.ndarray, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any
) -> np.ndarray:
    size = storage.itemsize  # NumPy checks that the view stays inside the storage
    steps = [stride * size for stride in strides]
    return np.ndarray(shape, storage.dtype, storage.view(np.uint8).data, offset * size, steps)


_ADMITTED: dict[str, Any] = {
    "collections.OrderedDict": OrderedDict,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
    **{f"torch.{name}Storage": np.dtype(dtype) for name, dtype in _STORAGES.items()},
}


class _TorchUnpickler(pickle.Unpickler):
    """`torch.save` writes a zip file: one pickle, and a member for each tensor's numbers."""

    def __init__(self, archive: zipfile.ZipFile, member: str) -> None:
        super().__init__(io.BytesIO(archive.read(member)))
        self._archive, self._folder = archive, member.removesuffix(".pkl")

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in _ADMITTED:
            raise IsomtError(
                f"it holds a {module}.{name}, and loading that could run code. Save plain tensors, "
                "alone or in a list or a dict."
            )
        return _ADMITTED[f"{module}.{name}"]

    def persistent_load(self, saved: Any) -> np.ndarray:
        _, dtype, key, *_ = saved
        return np.frombuffer(self._archive.read(f"{self._folder}/{key}"), dtype)


def _named(content: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(content, dict):
        for key, value in content.items():
            yield from _named(value, f"{name}.{key}" if name else str(key))
    else:
        yield name or UNNAMED, content


def pickle_in(path: Path) -> str | None:
    with zipfile.ZipFile(path) as archive:
        return next((name for name in archive.namelist() if name.endswith("/data.pkl")), None)


def read_torch(path: Path, member: str) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        try:
            return dict(_named(_TorchUnpickler(archive, member).load(), ""))
        except (pickle.UnpicklingError, TypeError) as error:
            raise IsomtError(f"it is damaged ({error}). Save it again.") from None


def read_safetensors(path: Path) -> dict[str, Any]:
    try:
        return dict(safetensors.numpy.load_file(path))
    except (safetensors.SafetensorError, TypeError, AttributeError) as error:
        raise IsomtError(f"it cannot be read as safetensors ({error}). Save it again.") from None


def in_a_known_type(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float32) if array.dtype == ml_dtypes.bfloat16 else array
