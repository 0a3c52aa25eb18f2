"""Direct tests of the paper's explanation: that language identity takes up the decoder's space."""

from itertools import combinations

import numpy as np

from isomt.geometry.intervals import units_of
from isomt.geometry.scores import score_of_ratio

TOP_DIRECTIONS = 3
_SUBSPACE_SHARE = 0.1  # of the dimensions
_RIDGE = 1e-3


def centre_each(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    means = np.stack(
        [points[labels == it].mean(axis=0, dtype=np.float64) for it in np.unique(labels)]
    )
    return np.asarray(points - means[np.unique(labels, return_inverse=True)[1]])


def between_share(points: np.ndarray, labels: np.ndarray) -> float:
    """The share of all variance that lies between the languages' means."""
    return float(
        1
        - centre_each(points, labels).var(axis=0).sum() / points.var(axis=0, dtype=np.float64).sum()
    )


def probe_accuracy(points: np.ndarray, labels: np.ndarray, sentences: np.ndarray) -> float:
    """Balanced accuracy of a ridge classifier for language, on units that it has not seen."""
    classes, truth = np.unique(labels, return_inverse=True)
    units = units_of(sentences)
    in_first_half = np.random.RandomState(0).permutation(units.max() + 1)[units] % 2 == 0
    predicted = np.empty_like(truth)
    for train in (in_first_half, ~in_first_half):
        weights = 1 / np.bincount(truth[train])[truth[train]]  # each language counts the same
        if not len(weights):
            return float("nan")
        centred = points - np.average(points[train], axis=0, weights=weights)
        weighted = centred[train].T * weights
        scatter = weighted @ centred[train]
        scatter += _RIDGE * np.trace(scatter) / len(scatter) * np.eye(len(scatter))
        coefficients = np.linalg.solve(scatter, weighted @ np.eye(len(classes))[truth[train]])
        predicted[~train] = (centred[~train] @ coefficients).argmax(axis=1)
    return float(np.mean([np.mean(predicted[truth == it] == it) for it in range(len(classes))]))


def principal_directions(scatter: np.ndarray) -> np.ndarray:
    """As columns, the strongest first."""
    return np.linalg.eigh(scatter)[1][:, ::-1]


def subspace_overlap(directions: list[np.ndarray]) -> float:
    """Mean squared cosine between the languages' top tenths of directions; 0.1 by chance."""
    top = max(1, round(_SUBSPACE_SHARE * len(directions[0])))
    couples = combinations([it[:, :top] for it in directions], 2)
    return float(np.mean([np.square(first.T @ second).sum() / top for first, second in couples]))


def isoscore_without_top(eigenvalues: np.ndarray) -> float:
    """The plain score in the space that is left."""
    rest = eigenvalues[TOP_DIRECTIONS:]
    if len(rest) < 2 or not rest.any():
        return float("nan")
    return float(score_of_ratio(rest.sum() ** 2 / np.square(rest).sum(), len(rest)))


def length_share(points: np.ndarray, direction: np.ndarray, tokens: np.ndarray) -> float:
    """R^2 of the first component from length and 1 / length, the weight of a tag or EOS."""
    component = points @ direction
    predictors = np.stack([np.ones(len(tokens)), tokens, 1 / tokens], axis=1)
    residual = component - predictors @ np.linalg.lstsq(predictors, component, rcond=None)[0]
    return float(1 - residual.var() / component.var())
