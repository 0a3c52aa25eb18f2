"""Compare the geometry of bilingual and multilingual translation models.

The public functions are those of `__all__`; every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from isomt.geometry.estimates import cka, compare, estimate, isoscore
    from isomt.geometry.scores import intrinsic_dimension
    from isomt.inference.of_values import over_models
    from isomt.study.stored_results import load

__all__ = ["cka", "compare", "estimate", "intrinsic_dimension", "isoscore", "load", "over_models"]

_MODULES = {
    **dict.fromkeys(("cka", "compare", "estimate", "isoscore"), "geometry.estimates"),
    "intrinsic_dimension": "geometry.scores",
    "load": "study.stored_results",
    "over_models": "inference.of_values",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, since not every env holds NumPy.
    if name in _MODULES:
        return getattr(import_module(f"isomt.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'isomt' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
