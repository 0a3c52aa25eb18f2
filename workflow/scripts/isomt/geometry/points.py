"""From whatever holds a cloud to checked, centred rows in float64."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from isomt.errors import IsomtError

FEWEST_POINTS = 4
LARGEST_SMALLER_SIDE = 20_000  # its square takes 3.2 GB
UNKNOWN_TYPE = (
    "The points have a type that NumPy does not know, such as bfloat16. Convert them to float32."
)
_VALUES_A_BLOCK = 1 << 19


def as_array(points: Any) -> np.ndarray:
    """From an array, a DataFrame, a tensor, or a list of rows. PyTorch is never imported."""
    if hasattr(points, "detach"):
        tensor = points.detach().cpu()
        is_narrow = tensor.is_floating_point() and tensor.element_size() < 4  # NumPy lacks bfloat16
        return np.asarray((tensor.float() if is_narrow else tensor).numpy())
    if hasattr(points, "select_dtypes"):
        for name, dtype in points.dtypes.items():
            if dtype.kind not in "fiub":
                raise IsomtError(f"The points must be real numbers; leave out the column {name!r}.")
        return np.asarray(points.to_numpy(np.float64, na_value=np.nan))
    if np.ma.is_masked(points):
        raise IsomtError(
            "The points have masked values. Leave their rows out: numpy.ma.compress_rows(points)."
        )
    if isinstance(points, list | tuple) and points and hasattr(points[0], "detach"):
        points = list(map(as_array, points))
    try:
        return np.asarray(points)
    except ValueError:
        raise IsomtError("The points must all have the same number of dimensions.") from None


def check_shape(shape: tuple[int, ...], dtype: np.dtype) -> None:
    if dtype.kind == "V" and dtype.names is None:
        raise IsomtError(UNKNOWN_TYPE)
    if dtype.kind not in "fiub":
        raise IsomtError(f"The points must be real numbers; their type is {dtype}.")
    if len(shape) != 2:
        raise IsomtError(f"The points need 2 axes (points x dimensions), not the shape {shape}.")
    if shape[0] < FEWEST_POINTS:
        raise IsomtError(f"There are {shape[0]} points, and a score needs at least four.")
    if shape[1] < 2:
        raise IsomtError(f"The points have {shape[1]} dimension, and a score needs at least two.")
    if min(shape) > LARGEST_SMALLER_SIDE:
        raise IsomtError(
            f"There are {shape[0]:,} points in {shape[1]:,} dimensions, and one of the two must be "
            f"at most {LARGEST_SMALLER_SIDE:,}. Score a sample of the points."
        )
    if shape[0] <= shape[1]:
        warnings.warn(
            f"{shape[0]} points in {shape[1]} dimensions: the plain scores are strongly biased "
            "downward. If the array is transposed, pass one point a row.",
            stacklevel=4,
        )


def block_starts(n: int, dim: int) -> range:
    return range(0, n, max(1, _VALUES_A_BLOCK // dim))


Blocks = Callable[[], Iterator[np.ndarray]]  # of rows


@dataclass(frozen=True)
class Centring:
    """Found in a pass of its own, since sums of raw squares would lose all to a large mean."""

    n: int
    mean: np.ndarray
    scale: float

    @classmethod
    def of(cls, blocks: Blocks) -> "Centring":
        n, magnitude, varies, first, total = 0, 0.0, False, None, np.zeros(1)
        for block in blocks():
            extent = np.maximum(float(block.max()), -float(block.min()))
            if not np.isfinite(extent):
                row, column = np.argwhere(~np.isfinite(block))[0]
                kind = "NaN" if np.isnan(block[row, column]) else "infinity"
                raise IsomtError(
                    f"The points hold {kind}, first in row {n + row}, column {column}."
                )
            first = block[0] if first is None else first
            varies = varies or bool((block[-1] != first).any() or (block != first).any())
            n, magnitude = n + len(block), max(magnitude, extent)
            total = total + block.sum(axis=0, dtype=np.float64)
        if not varies:
            raise IsomtError("The points are constant: all rows are equal, so nothing varies.")
        # Beyond these, fourth powers would leave float64's range.
        return cls(n, total / n, 1 if 1e-30 < magnitude < 1e30 else magnitude)

    def __call__(self, block: np.ndarray, columns: slice = slice(None)) -> np.ndarray:
        centred = block[:, columns] - self.mean[columns]
        return np.asarray(centred if self.scale == 1 else centred / self.scale)


def blocks_of(array: np.ndarray) -> Blocks:
    starts = block_starts(*array.shape)
    return lambda: (array[start : start + starts.step] for start in starts)


def kept_rows(blocks: Blocks, kept: np.ndarray) -> Iterator[np.ndarray]:
    """Those in a mask."""
    start = 0
    for block in blocks():
        if len(rows := block[kept[start : start + len(block)]]):
            yield rows
        start += len(block)


def narrowed(array: np.ndarray) -> np.ndarray:
    """The centred points, turned so that they need no more dimensions than there are points."""
    (n, dim), centring = array.shape, Centring.of(blocks_of(array))
    if dim <= n:
        return centring(array)
    gram, starts = np.zeros((n, n)), block_starts(dim, n)
    for start in starts:
        columns = centring(array, slice(start, start + starts.step))
        gram += columns @ columns.T
    variances, axes = np.linalg.eigh(gram)
    return np.asarray(axes * np.sqrt(variances.clip(0)))
