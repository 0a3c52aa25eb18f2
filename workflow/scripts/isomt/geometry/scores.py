"""IsoScore (Rudman et al., 2022) and intrinsic dimension (Fukunaga and Olsen, 1971)."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isomt.errors import IsomtError

FEWEST_POINTS = 4
ID_THRESHOLD = 0.05
_VALUES_A_BLOCK = 1 << 19


def isoscore(points: ArrayLike, debias: bool = False) -> float:
    """How evenly the rows of `points` use their dimensions, from 0 (one direction) to 1 (all).

    The paper's five steps reduce to (PR - 1) / (d - 1), with PR = tr(C)^2 / tr(C^2) for the
    covariance C. That reads low with few points. `debias` corrects it for independent rows, and
    may then stray a little outside 0 to 1.
    """
    return Spread.of(points).isoscore(debias)


def intrinsic_dimension(points: ArrayLike, threshold: float = ID_THRESHOLD) -> float:
    """The share of the covariance's eigenvalues above `threshold` times the largest."""
    return Spread.of(points).intrinsic_dimension(threshold)


def score_of_ratio(participation_ratio: Any, dim: int) -> Any:
    return (participation_ratio - 1) / (dim - 1)


def debiased_ratio(n: int, trace: Any, square: Any, own_traces: Any, own_squares: Any) -> Any:
    """Unbiased estimates of tr(C)^2 and tr(C^2), one over the other.

    With M the scatter matrix and M_u the share of each of its `n` independent units, the arguments
    are tr M, tr M^2, the sum of (tr M_u)^2 and the sum of tr M_u^2.
    """
    numerator = 2 * square + (n * n - 3 * n + 1) * trace**2 - n * (n - 1) * own_traces
    denominator = (n - 1) * (n - 2) * square + trace**2 - n * (n - 1) * own_squares
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator > 1e-12 * n * n * square, numerator / denominator, np.nan)


def principal_directions(scatter: np.ndarray) -> np.ndarray:
    """As columns, the strongest first."""
    return np.linalg.eigh(scatter)[1][:, ::-1]


def check_shape(shape: tuple[int, ...], dtype: np.dtype) -> None:
    if dtype.kind not in "fiub":
        raise IsomtError(f"The points must be real numbers; their type is {dtype}.")
    if len(shape) != 2:
        raise IsomtError(f"The points need 2 axes (points x dimensions), not the shape {shape}.")
    if shape[0] < FEWEST_POINTS:
        raise IsomtError(f"There are {shape[0]} points, and a score needs at least four.")
    if shape[1] < 2:
        raise IsomtError(f"The points have {shape[1]} dimension, and a score needs at least two.")
    if shape[0] <= shape[1]:
        warnings.warn(
            f"{shape[0]} points in {shape[1]} dimensions: the plain scores are strongly biased "
            "downward. If the array is transposed, pass one point a row.",
            stacklevel=4,
        )


def block_starts(n: int, dim: int) -> range:
    return range(0, n, max(1, _VALUES_A_BLOCK // dim))


@dataclass(frozen=True)
class Spread:
    """All that the scores need of a cloud, in float64. They ignore its position and its scale."""

    n: int
    scatter: np.ndarray
    fourth_powers: float  # the sum of |x - mean|^4

    @classmethod
    def of(cls, points: ArrayLike) -> "Spread":
        try:
            array = np.asarray(points)
        except ValueError:
            raise IsomtError("The points must all have the same number of dimensions.") from None
        check_shape(array.shape, array.dtype)
        starts = block_starts(*array.shape)
        return cls.of_blocks(lambda: (array[start : start + starts.step] for start in starts))

    @classmethod
    def of_blocks(cls, blocks: Callable[[], Iterator[np.ndarray]]) -> "Spread":
        """Two passes, since sums of raw squares would lose all precision to a large mean."""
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
        mean, scatter, fourth_powers = total / n, np.zeros((len(total),) * 2), 0.0
        for block in blocks():
            centred = block - mean
            if not 1e-30 < magnitude < 1e30:  # fourth powers would leave float64's range
                centred /= magnitude
            scatter += centred.T @ centred
            fourth_powers += float(np.square(np.einsum("ij,ij->i", centred, centred)).sum())
        return cls(n, scatter, fourth_powers)

    @property
    def dim(self) -> int:
        return len(self.scatter)

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """Over the largest, in falling order."""
        values = np.clip(np.linalg.eigvalsh(self.scatter)[::-1], 0, None)
        return np.asarray(values / values[0])

    def participation_ratio(self, debias: bool = False) -> float:
        trace, square = np.trace(self.scatter), np.vdot(self.scatter, self.scatter)
        if not debias:
            return float(trace**2 / square)
        return float(debiased_ratio(self.n, trace, square, self.fourth_powers, self.fourth_powers))

    def isoscore(self, debias: bool = False) -> float:
        return float(score_of_ratio(self.participation_ratio(debias), self.dim))

    def intrinsic_dimension(self, threshold: float = ID_THRESHOLD) -> float:
        if not 0 <= threshold < 1:
            raise IsomtError(f"The threshold must be at least 0 and below 1, not {threshold}.")
        return float(np.mean(self.eigenvalues > threshold))
