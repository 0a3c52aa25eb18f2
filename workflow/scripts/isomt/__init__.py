"""Compare the geometry of bilingual and multilingual translation models.

The public functions are `isoscore` and `intrinsic_dimension`; every submodule is internal.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from isomt.geometry.scores import intrinsic_dimension, isoscore

__all__ = ["intrinsic_dimension", "isoscore"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, since not every env holds NumPy.
    if name in __all__:
        from isomt.geometry import scores

        return getattr(scores, name)
    raise AttributeError(f"module 'isomt' has no attribute {name!r}")
