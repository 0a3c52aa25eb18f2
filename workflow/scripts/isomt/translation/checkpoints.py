"""Reading and writing fairseq checkpoints. Reading never runs code from the file.

A checkpoint is a pickle. PyTorch's `weights_only` would refuse the settings that fairseq stores,
and is unsound before 2.6, so this unpickler allows tensors and plain containers and nothing else.
"""

import argparse
import collections
import pickle
import types
import zipfile
from pathlib import Path
from typing import Any

import torch

from isomt.errors import IsomtError
from isomt.storage.damage import damaged
from isomt.storage.files import require_format, whole_file

FORMAT_VERSION = 1

_ALLOWED = {
    ("argparse", "Namespace"): argparse.Namespace,
    ("collections", "OrderedDict"): collections.OrderedDict,
    ("torch", "Size"): torch.Size,
    ("torch._utils", "_rebuild_tensor_v2"): torch._utils._rebuild_tensor_v2,
    ("torch._utils", "_rebuild_parameter"): torch._utils._rebuild_parameter,
}
# Found in real checkpoints, for meters and settings. They are read as inert placeholders.
_INERT_PACKAGES = {"fairseq", "omegaconf", "typing", "numpy", "collections", "pathlib"}
_INERT_NAMES = {"dict", "list", "set", "tuple", "int", "long", "float", "str", "unicode", "bool"}


class _Inert:
    """Takes any arguments and state, and does nothing with them."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any, **_: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        return


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _ALLOWED:
            return _ALLOWED[module, name]
        builtin = module in ("builtins", "__builtin__") and name in _INERT_NAMES
        if (
            builtin
            or module.split(".")[0] in _INERT_PACKAGES
            or f"{module}.{name}" == "_codecs.encode"
        ):
            return type(name, (_Inert,), {})
        raise pickle.UnpicklingError(f"it would run {module}.{name}")


_RESTRICTED_PICKLE = types.ModuleType("restricted_pickle")
vars(_RESTRICTED_PICKLE).update(
    Unpickler=_Unpickler, load=lambda file, **options: _Unpickler(file, **options).load()
)


def _check_container(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(512)
    if start.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            if any(name.endswith("constants.pkl") for name in archive.namelist()):
                raise pickle.UnpicklingError("it is a TorchScript program")
            if archive.testzip():  # torch.load checks no checksum
                raise zipfile.BadZipFile
    elif not start.startswith(b"\x80") or start[257:262] == b"ustar":
        raise pickle.UnpicklingError("it is no PyTorch file")


def load(path: Path) -> dict[str, Any]:
    try:
        _check_container(path)
        with path.open("rb") as file:
            state = dict(torch.load(file, "cpu", _RESTRICTED_PICKLE, weights_only=False))
    except zipfile.BadZipFile:
        way_out = "Restore it from a backup. If isomt trained it, delete its folder to train again."
        raise damaged(path.resolve(), way_out) from None
    except (pickle.UnpicklingError, EOFError, RuntimeError, TypeError) as error:
        raise IsomtError(
            f"{path} is refused as a checkpoint: {error}. It must be a whole fairseq checkpoint "
            "that holds only tensors and settings."
        ) from None
    require_format(path, state.get("isomt_format_version", 0), FORMAT_VERSION)
    return state


def save(path: Path, state: dict[str, Any]) -> None:
    with whole_file(path) as file:
        torch.save({**state, "isomt_format_version": FORMAT_VERSION}, file)


def save_weights(path: Path, model: Any, arguments: argparse.Namespace, updates: int) -> None:
    """In the layout that stock fairseq loads."""
    history = {"criterion_name": "", "optimizer_name": "", "num_updates": updates}
    # `_float_tensor` only marks a type, and holds garbage that would make equal models differ.
    weights = {
        name: torch.zeros_like(value) if name.endswith("_float_tensor") else value
        for name, value in model.state_dict().items()
    }
    save(
        path,
        {
            "args": arguments,
            "model": {name: value.cpu() for name, value in weights.items()},
            "optimizer_history": [history | {"lr_scheduler_state": {}}],
            "extra_state": {"train_iterator": {"epoch": 1, "iterations_in_epoch": 0}},
        },
    )


def plain(value: Any) -> Any:
    """Settings as dicts and scalars, whether they were a Namespace, OmegaConf nodes or enums."""
    if isinstance(value, _Inert):
        state = value.state if isinstance(value.state, dict) else {}
        first_argument = value.arguments[0] if value.arguments else None
        return plain(state.get("_content", state.get("_val", first_argument)))
    if isinstance(value, argparse.Namespace):
        value = vars(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value
