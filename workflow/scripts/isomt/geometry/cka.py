"""Centred kernel alignment, debiased for rows that come in units."""

import numpy as np

from isomt.geometry.intervals import are_enough
from isomt.geometry.large_units import ordered_choices
from isomt.geometry.points import narrowed


def _dependence(first: np.ndarray, second: np.ndarray, units: np.ndarray) -> float:
    """The unbiased linear HSIC of Song et al. (2012) for centred rows.

    Each of its three terms multiplies rows of different units only.
    """
    sizes = np.bincount(units)
    first_sums, second_sums = (np.zeros((len(sizes), rows.shape[1])) for rows in (first, second))
    np.add.at(first_sums, units, first)
    np.add.at(second_sums, units, second)
    of_rows, of_sums = first.T @ second, first_sums.T @ second_sums
    # Of each row with its own unit's sum, and of each sum with itself.
    first_along, second_along = (
        (first * first_sums[units]).sum(1),
        (second * second_sums[units]).sum(1),
    )
    first_norms, second_norms = np.bincount(units, first_along), np.bincount(units, second_along)
    within = first_norms[sizes == 1] @ second_norms[sizes == 1]
    for rows in np.split(np.argsort(units, kind="stable"), np.cumsum(sizes)[:-1]):
        if len(rows) > 1:
            within += np.vdot(first[rows] @ first[rows].T, second[rows] @ second[rows].T)
    _, _, twos, threes, fours = ordered_choices(sizes)
    of_four = first_norms.sum() * second_norms.sum() - 6 * first_norms @ second_norms
    return float(
        (np.vdot(of_rows, of_rows) - within) / twos
        - 2 * (2 * first_along @ second_along - np.vdot(of_rows, of_sums)) / threes
        + (of_four + 2 * np.vdot(of_sums, of_sums)) / fours
    )


def debiased_cka(first: np.ndarray, second: np.ndarray, units: np.ndarray) -> float:
    """Linear centred kernel alignment (Kornblith et al., 2019). `units` count from 0."""
    if not are_enough(np.bincount(units)):
        return float("nan")
    first, second = narrowed(first), narrowed(second)
    with_itself = [_dependence(rows, rows, units) for rows in (first, second)]
    return float(_dependence(first, second, units) / np.sqrt(with_itself).prod())
