"""IsoScore (Rudman et al., 2022) and intrinsic dimension (Fukunaga and Olsen, 1971)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isomt.errors import IsomtError
from isomt.geometry.points import Blocks, Centring, as_array, blocks_of, check_shape, narrowed

ID_THRESHOLD = 0.05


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


def principal_directions(points: np.ndarray) -> np.ndarray:
    """As columns, the strongest first."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    return np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


@dataclass(frozen=True)
class Spread:
    """All that the scores need of a cloud, in float64. They ignore its position and its scale."""

    n: int
    dim: int
    scatter: np.ndarray  # n x n where that is smaller; its eigenvalues are the same
    fourth_powers: float  # the sum of |x - mean|^4

    @classmethod
    def of(cls, points: ArrayLike) -> "Spread":
        array = as_array(points)
        check_shape(array.shape, array.dtype)
        n, dim = array.shape
        blocks = blocks_of(narrowed(array) if dim > n else array)
        return replace(cls.of_blocks(blocks, Centring.of(blocks)), dim=dim)

    @classmethod
    def of_blocks(cls, blocks: Blocks, centring: Centring) -> "Spread":
        dim = len(centring.mean)
        scatter, fourth_powers = np.zeros((dim, dim)), 0.0
        for centred in map(centring, blocks()):
            scatter += centred.T @ centred
            fourth_powers += float(np.square(np.einsum("ij,ij->i", centred, centred)).sum())
        return cls(centring.n, dim, scatter, fourth_powers)

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """Over the largest, in falling order."""
        values = np.clip(np.linalg.eigvalsh(self.scatter)[::-1], 0, None)
        return np.pad(values / values[0], (0, self.dim - len(values)))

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
