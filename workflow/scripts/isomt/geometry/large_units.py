"""The debiased participation ratio where a unit, such as a document, has many rows.

`scores.debiased_ratio` takes a unit to move the mean as a single row would. With 30 documents that
lowers the score by several per cent. Here each product is of different units, whatever their sizes.
"""

from math import factorial

import numpy as np


def ordered_choices(sizes: np.ndarray) -> list[float]:
    """For k up to 4, the ways to take k rows in order, all from different units."""
    sums = np.array([1.0, 0, 0, 0, 0])
    for size in sizes:
        sums[1:] += size * sums[:-1]
    return [float(total * factorial(count)) for count, total in enumerate(sums)]


def ratios_of_large_units(centred: np.ndarray, units: np.ndarray) -> tuple[float, np.ndarray]:
    """tr(C)^2 / tr(C^2), and the same without each unit, to first order."""
    sizes, scatter = np.bincount(units), centred.T @ centred
    blocks = np.split(centred[np.argsort(units, kind="stable")], np.cumsum(sizes)[:-1])
    sums = np.stack([rows.sum(axis=0) for rows in blocks])
    of_sums, sum_norms = sums.T @ sums, np.square(sums).sum(axis=1)
    # Of each unit's own scatter S and sum s: tr S, tr S^2, s'Ss, and tr(S scatter).
    traces = np.array([np.square(rows).sum() for rows in blocks])
    squares = np.array([np.square(rows @ rows.T).sum() for rows in blocks])
    along_sums = sum(
        np.square(rows @ unit_sum).sum() for rows, unit_sum in zip(blocks, sums, strict=True)
    )
    overlaps = np.bincount(units, ((centred @ scatter) * centred).sum(axis=1))

    _, _, twos, threes, fours = ordered_choices(sizes)
    mean_to_the_fourth = (
        sum_norms.sum() ** 2 + 2 * np.square(of_sums).sum() - 6 * np.square(sum_norms).sum()
    ) / fours

    def estimates(with_others: np.ndarray, with_the_mean: float) -> tuple[float, np.ndarray]:
        """From each unit's products with all others, and their common term for the mean."""
        correction = mean_to_the_fourth - 2 * with_the_mean / threes
        twos_left = twos - 2 * sizes * (sizes.sum() - sizes)
        without = (with_others.sum() - 2 * with_others) / twos_left
        return with_others.sum() / twos + correction, without + correction

    numerator, numerators = estimates(
        traces * (traces.sum() - traces), 2 * traces @ sum_norms - traces.sum() * sum_norms.sum()
    )
    denominator, denominators = estimates(
        overlaps - squares, 2 * along_sums - np.vdot(scatter, of_sums)
    )
    if not denominator > 0:
        return float("nan"), np.full(len(sizes), np.nan)
    return numerator / denominator, numerators / denominators
