"""The debiased IsoScore of rows that share sentences, and jackknife intervals for it.

A bootstrap would be wrong here, since repeated rows lower the score.
"""

import math
from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from isomt.geometry.large_units import ratios_of_large_units
from isomt.geometry.points import FEWEST_POINTS, Blocks, Centring, narrowed
from isomt.geometry.scores import Spread, debiased_ratio, score_of_ratio

_Z_95 = NormalDist().inv_cdf(0.975)
_FEW_ROWS = 4  # in the unit of an average row
_MANY_UNITS = 100
_LEAST_BEYOND_FOUR = 0.025  # of the rows, outside the four largest units


def are_large(sizes: np.ndarray) -> bool:
    """Of the units with these numbers of rows."""
    return bool(sizes @ sizes > _FEW_ROWS * sizes.sum())


def are_enough(sizes: np.ndarray) -> bool:
    """The estimator multiplies rows of four different units, and a few stray rows make no fifth."""
    beyond = np.sort(sizes)[:-FEWEST_POINTS].sum()
    return bool(beyond >= _LEAST_BEYOND_FOUR * sizes.sum())


def _quantile_95(sizes: np.ndarray) -> float:
    """Few or large units get Satterthwaite's freedom, for variances that grow as size^2."""
    if len(sizes) >= _MANY_UNITS and not are_large(sizes):
        return _Z_95
    from scipy.special import stdtrit  # slow to import, and the planner reads this file

    variances = np.square(sizes, dtype=float)
    return float(stdtrit(max(1, variances.sum() ** 2 / (variances @ variances) - 1), 0.975))


def units_of(sentences: np.ndarray) -> np.ndarray:
    """Number the independent units: rows that share a sentence, on either side, are one unit."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and the planner reads this file

    distinct, ends = np.unique(sentences, return_inverse=True)
    ends = ends.reshape(sentences.shape)
    links = np.ones(ends.size, bool), (ends[:, 0].repeat(ends[0].size), ends.ravel())
    graph = coo_array(links, shape=(len(distinct),) * 2)
    return np.asarray(csgraph.connected_components(graph, directed=False)[1][ends[:, 0]], int)


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval, which is NaN where there is none."""

    value: float
    low: float
    high: float
    over: str  # what the interval is over: sentences, documents or trained models; or nothing
    # Of a mean over trained models. A replicate is a cohort, or all cohorts that share a model.
    p_value: float = field(default=math.nan, repr=False)
    models: int = field(default=0, repr=False)
    replicates: int = field(default=0, repr=False)
    model_error: float = field(default=math.nan, repr=False)
    sentence_error: float = field(default=math.nan, repr=False)

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def as_columns(self, key: str) -> dict[str, float]:
        return {key: self.value, f"{key}_low": self.low, f"{key}_high": self.high}


@dataclass(frozen=True)
class Score:
    """A value, and how much leaving out each row would change it.

    Sums and differences keep track of shared sentences, which makes their intervals paired.
    """

    value: float
    influence: np.ndarray = field(default_factory=lambda: np.empty(0))
    sentences: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.uint64))
    models: frozenset[str] = frozenset()  # the trained models that it rests on
    cohorts: frozenset[str] = frozenset()  # each an experiment's group under one seed

    def __mul__(self, factor: float) -> "Score":
        return replace(self, value=self.value * factor, influence=self.influence * factor)

    def __sub__(self, other: "Score") -> "Score":
        return total([self, other * -1])

    @property
    def is_known(self) -> bool:
        return not (math.isnan(self.value) or np.isnan(self.influence).any())

    @property
    def standard_error(self) -> float:
        if not len(self.influence):
            return float("nan")
        units = units_of(self.sentences)
        changes = np.bincount(units, self.influence)
        if not are_enough(np.bincount(units)):
            return float("nan")
        return float(np.sqrt((len(changes) - 1) * changes.var()))

    def estimate(self, over: str = "sentences") -> Estimate:
        """It holds the models fixed. `over` says what the units are."""
        margin = self.standard_error
        if not math.isnan(margin):
            margin *= _quantile_95(np.bincount(units_of(self.sentences)))
        low, high = float(self.value - margin), float(self.value + margin)
        return Estimate(self.value, low, high, "" if math.isnan(margin) else over)


def total(scores: list[Score]) -> Score:
    return Score(
        sum(score.value for score in scores),
        np.concatenate([score.influence for score in scores]),
        np.concatenate([score.sentences for score in scores]),
        frozenset().union(*(score.models for score in scores)),
        frozenset().union(*(score.cohorts for score in scores)),
    )


def mean(scores: list[Score]) -> Score:
    return total(scores) * (1 / len(scores))


def debiased_isoscore(points: np.ndarray, sentences: np.ndarray) -> Score:
    units = units_of(sentences)
    sizes = np.bincount(units)
    dim = points.shape[1]
    if not are_enough(sizes):
        return Score(float("nan"), np.full(len(points), np.nan), sentences)
    ratios = ratios_of_large_units if are_large(sizes) else _ratios_of_small_units
    ratio, without = ratios(narrowed(points), units)
    changes = (without - without.mean()) / (dim - 1)
    return Score(score_of_ratio(ratio, dim), (changes / sizes)[units], sentences)


def streamed_estimate(
    blocks: Blocks, centring: Centring, spread: Spread, units: np.ndarray
) -> tuple[float, float, float]:
    """`debiased_isoscore` and its interval, for small units of equal rows. It holds no rows."""
    _, first_rows, sizes = np.unique(units, return_index=True, return_counts=True)
    if not are_enough(sizes):
        return math.nan, math.nan, math.nan
    scatter, of_blocks = spread.scatter, []
    for rows in map(centring, blocks()):
        of_blocks.append([np.einsum("ij,ij->i", left, rows) for left in (rows, rows @ scatter)])
    norms, overlaps = np.hstack(of_blocks)[:, first_rows]
    n, trace, square = len(sizes), np.trace(scatter), np.vdot(scatter, scatter)
    of_each, shift = (sizes * norms) ** 2, sizes * spread.n / (spread.n - sizes)
    ratio = debiased_ratio(n, trace, square, of_each.sum(), of_each.sum())
    squares = square - 2 * shift * overlaps + (shift * norms) ** 2
    others = of_each.sum() - of_each
    without = debiased_ratio(n - 1, trace - shift * norms, squares, others, others)
    margin = _quantile_95(sizes) * math.sqrt((n - 1) * without.var()) / (spread.dim - 1)
    value = score_of_ratio(ratio, spread.dim)
    return value, value - margin, value + margin


def _ratios_of_small_units(centred: np.ndarray, units: np.ndarray) -> tuple[float, np.ndarray]:
    """All leave-one-unit-out values come from the one scatter matrix M, in O(N d^2)."""
    sizes = np.bincount(units)
    n, scatter = len(sizes), centred.T @ centred
    weighted = centred @ scatter
    # Without a unit, M loses D: the unit's own scatter, plus a term for the shift of the mean.
    within_unit_trace, within_unit_square, lost_trace, lost_square, overlap = np.zeros((5, n))
    by_unit, starts = np.argsort(units, kind="stable"), np.cumsum(sizes) - sizes
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        rows = by_unit[starts[alike, None] + np.arange(size)]
        gram = centred[rows] @ centred[rows].transpose(0, 2, 1)
        through_m = weighted[rows] @ centred[rows].transpose(0, 2, 1)
        shift = np.eye(size) + 1 / (len(centred) - size)  # D = Z' shift Z, for the unit's rows Z
        within_unit_trace[alike], within_unit_square[alike] = (
            np.einsum("uii->u", gram),
            (gram**2).sum(axis=(1, 2)),
        )
        lost_trace[alike] = np.einsum("ij,uji->u", shift, gram)
        lost_square[alike] = np.einsum("uij,uji->u", shift @ gram, shift @ gram)
        overlap[alike] = np.einsum("ij,uji->u", shift, through_m)
    trace, square = np.trace(scatter), np.vdot(scatter, scatter)
    traces, squares = (within_unit_trace**2).sum(), within_unit_square.sum()
    ratio = debiased_ratio(n, trace, square, traces, squares)
    without = debiased_ratio(
        n - 1,
        trace - lost_trace,
        square - 2 * overlap + lost_square,
        traces - within_unit_trace**2,
        squares - within_unit_square,
    )
    return ratio, without
