"""Direct tests of the paper's explanation: that language identity takes up the decoder's space."""

from itertools import combinations

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.intervals import Score, debiased_isoscore, units_of
from isomt.geometry.metrics import metric
from isomt.geometry.scores import principal_directions, score_of_ratio

_TOP_DIRECTIONS = 3
_SUBSPACE_SHARE = 0.1  # of the dimensions
_RIDGE = 1e-3


@metric("isoscore_without_top", reads=SentenceMeans)
def isoscore_without_top(cloud: SentenceMeans) -> float:
    """The plain score in the space that is left."""
    rest = cloud.spread.eigenvalues[_TOP_DIRECTIONS:]
    if len(rest) < 2 or not rest.any():
        return float("nan")
    return float(score_of_ratio(rest.sum() ** 2 / np.square(rest).sum(), len(rest)))


@metric("isoscore_content", reads=SentenceMeans)
def isoscore_content(cloud: SentenceMeans) -> Score:
    return debiased_isoscore(cloud.content, cloud.sentences)


def _without_length(values: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Less what length and 1 / length, the weight of a tag or EOS, explain."""
    predictors = np.stack([np.ones(len(tokens)), tokens, 1 / tokens], axis=1)
    return np.asarray(values - predictors @ (np.linalg.pinv(predictors) @ values))


@metric("length_r2", reads=SentenceMeans)
def length_r2(cloud: SentenceMeans) -> float:
    component = cloud.points @ cloud.directions[:, 0]
    return float(1 - _without_length(component, cloud.tokens).var() / component.var())


@metric("isoscore_without_length", reads=SentenceMeans)
def isoscore_without_length(cloud: SentenceMeans) -> Score:
    return debiased_isoscore(_without_length(cloud.points, cloud.tokens), cloud.sentences)


def _of_each_language(points: np.ndarray, languages: np.ndarray) -> list[np.ndarray]:
    return [points[languages == language] for language in np.unique(languages)]


def _centre_each(points: np.ndarray, languages: np.ndarray) -> np.ndarray:
    means = [rows.mean(axis=0, dtype=np.float64) for rows in _of_each_language(points, languages)]
    return np.asarray(points - np.stack(means)[np.unique(languages, return_inverse=True)[1]])


@metric("between_language_share", reads=SentenceMeans)
def between_language_share(cloud: SentenceMeans) -> float | None:
    """The share of all variance that lies between the languages' means."""
    if cloud.languages is None:
        return None
    within = _centre_each(cloud.points, cloud.languages).var(axis=0).sum()
    return float(1 - within / cloud.points.var(axis=0, dtype=np.float64).sum())


@metric("isoscore_centred", reads=SentenceMeans)
def isoscore_centred(cloud: SentenceMeans) -> Score | None:
    if cloud.languages is None:
        return None
    return debiased_isoscore(_centre_each(cloud.points, cloud.languages), cloud.sentences)


@metric("probe_accuracy", reads=SentenceMeans)
def probe_accuracy(cloud: SentenceMeans) -> float | None:
    """Balanced accuracy of a ridge classifier for language, on units that it has not seen."""
    if cloud.languages is None:
        return None
    from sklearn.linear_model import RidgeClassifier  # the planner has no scikit-learn

    classes, truth = np.unique(cloud.languages, return_inverse=True)
    units = units_of(cloud.sentences)
    in_first_half = np.random.RandomState(0).permutation(units.max() + 1)[units] % 2 == 0
    predicted = np.empty_like(truth)
    for train in (in_first_half, ~in_first_half):
        points, languages = cloud.points[train].astype(np.float64), truth[train]
        if len(set(languages)) < 2:
            return float("nan")
        weights = 1 / np.bincount(languages)[languages]  # each language counts the same
        spread = weights @ np.square(points - np.average(points, axis=0, weights=weights))
        probe = RidgeClassifier(alpha=_RIDGE * spread.mean()).fit(points, languages, weights)
        predicted[~train] = probe.predict(cloud.points[~train])
    recalls = [np.mean(predicted[truth == label] == label) for label in range(len(classes))]
    return float(np.mean(recalls))


@metric("subspace_overlap", reads=SentenceMeans)
def subspace_overlap(cloud: SentenceMeans) -> float | None:
    """Mean squared cosine between the languages' top tenths of directions; 0.1 by chance."""
    if cloud.languages is None:
        return None
    top = max(1, round(_SUBSPACE_SHARE * cloud.spread.dim))
    subspaces = [
        principal_directions(points)[:, :top]
        for points in _of_each_language(cloud.points, cloud.languages)
    ]
    couples = combinations(subspaces, 2)
    return float(np.mean([np.square(first.T @ second).sum() / top for first, second in couples]))


@metric("isoscore_both_tags", reads=SentenceMeans)
def isoscore_both_tags(cloud: SentenceMeans) -> float | None:
    if cloud.second_tag is None:
        return None
    return SentenceMeans.joined([cloud, cloud.second_tag]).debiased.value
