"""IsoScore (Rudman et al., 2022) and intrinsic dimension (Fukunaga and Olsen, 1971)."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isomt.errors import IsomtError
from isomt.geometry.outliers import warn_if_decisive
from isomt.geometry.points import (
    Blocks,
    Centring,
    as_array,
    blocks_of,
    check_shape,
    kept_rows,
    narrowed,
)

ID_THRESHOLD = 0.05
_MOST_VALUES_AT_ONCE = 1 << 23
_MOST_CANCELLED = 100  # so taking the mean out afterwards costs two of sixteen digits at most
_POWER_STEPS = 8
_MOST_STRAY = 0.25  # of a debiased score, outside 0 to 1


def isoscore(points: ArrayLike) -> float:
    """The paper's five steps reduce to (PR - 1) / (d - 1), with PR = tr(C)^2 / tr(C^2)."""
    return _score(points, "IsoScore", Spread.isoscore)


def intrinsic_dimension(points: ArrayLike, threshold: float = ID_THRESHOLD) -> float:
    """The share of the covariance's eigenvalues above `threshold` times the largest."""
    return _score(points, "the intrinsic dimension", lambda of: of.intrinsic_dimension(threshold))


def _score(points: ArrayLike, name: str, of_spread: Callable[["Spread"], float]) -> float:
    spread = Spread.of(points)
    value = of_spread(spread)
    warn_if_decisive([spread], {name: value}, lambda kept: [of_spread(spread.without(kept))])
    return value


def score_of_ratio(participation_ratio: float, dim: int) -> float:
    """A debiased ratio can be anything where a few points hold the variance."""
    score = float(participation_ratio - 1) / (dim - 1)
    if -_MOST_STRAY <= score <= 1 + _MOST_STRAY:
        return score
    warnings.warn(
        "There is no debiased IsoScore: too few points hold the variance to estimate it.",
        stacklevel=4,
    )
    return math.nan


def debiased_ratio(
    n: int, trace: Any, square: Any, within_unit_traces: Any, within_unit_squares: Any
) -> Any:
    """Unbiased estimates of tr(C)^2 and tr(C^2), one over the other.

    With M the scatter matrix and M_u the share of each of its `n` independent units, the arguments
    are tr M, tr M^2, the sum of (tr M_u)^2 and the sum of tr M_u^2.
    """
    numerator = 2 * square + (n * n - 3 * n + 1) * trace**2 - n * (n - 1) * within_unit_traces
    denominator = (n - 1) * (n - 2) * square + trace**2 - n * (n - 1) * within_unit_squares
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
    distances: np.ndarray  # each row's |x - mean|^2
    centred: Blocks  # its rows, in the scatter's coordinates

    @classmethod
    def of(cls, points: ArrayLike) -> "Spread":
        array = as_array(points)
        check_shape(array.shape, array.dtype)
        n, dim = array.shape
        if dim <= n and array.size <= _MOST_VALUES_AT_ONCE and (usual := cls._if_usual(array)):
            return usual
        blocks = blocks_of(narrowed(array) if dim > n else array)
        return replace(cls.of_blocks(blocks, Centring.of(blocks)), dim=dim)

    @classmethod
    @np.errstate(all="ignore")
    def _if_usual(cls, array: np.ndarray) -> "Spread | None":
        """Without a centred copy, for a finite cloud of usual size whose mean is not huge."""
        points, n = array.astype(np.float64, copy=False), len(array)
        mean, squares = points.mean(axis=0), np.einsum("ij,ij->i", points, points)
        norms = squares - 2 * (points @ mean) + mean @ mean
        if not (1e-100 < norms @ norms < 1e100 and squares.sum() < _MOST_CANCELLED * norms.sum()):
            return None
        scatter = points.T @ points
        scatter -= np.outer(n * mean, mean)
        return cls(
            n, len(mean), scatter, norms, lambda: (rows - mean for rows in blocks_of(array)())
        )

    @classmethod
    def of_blocks(cls, blocks: Blocks, centring: Centring) -> "Spread":
        dim = len(centring.mean)
        scatter, distances = np.zeros((dim, dim)), []
        for centred in map(centring, blocks()):
            scatter += centred.T @ centred
            distances.append(np.einsum("ij,ij->i", centred, centred))
        return cls(
            centring.n, dim, scatter, np.concatenate(distances), lambda: map(centring, blocks())
        )

    def without(self, kept: np.ndarray) -> "Spread":
        """Of the rows in this mask."""
        blocks = partial(kept_rows, self.centred, kept)
        return replace(Spread.of_blocks(blocks, Centring.of(blocks)), dim=self.dim)

    def along_top_direction(self) -> np.ndarray:
        """Each row's place. A few steps find the direction wherever it dominates."""
        direction = self.scatter[np.diag(self.scatter).argmax()]
        for _ in range(_POWER_STEPS):
            direction = self.scatter @ (direction / np.linalg.norm(direction))
        return np.concatenate([rows @ direction for rows in self.centred()])

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """Over the largest, in falling order."""
        values = np.clip(np.linalg.eigvalsh(self.scatter)[::-1], 0, None)
        return np.pad(values / values[0], (0, self.dim - len(values)))

    def isoscore(self) -> float:
        ratio = np.trace(self.scatter) ** 2 / np.vdot(self.scatter, self.scatter)
        return score_of_ratio(ratio, self.dim)

    def intrinsic_dimension(self, threshold: float = ID_THRESHOLD) -> float:
        if not 0 <= threshold < 1:
            raise IsomtError(f"The threshold must be at least 0 and below 1, not {threshold}.")
        return float(np.mean(self.eigenvalues > threshold))
