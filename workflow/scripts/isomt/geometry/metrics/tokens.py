"""The geometry of token states, which most of the literature measures."""

import numpy as np

from isomt.geometry.metrics import metric
from isomt.geometry.scores import score_of_ratio
from isomt.storage.token_moments import TokenMoments


@metric("isoscore_tokens", reads=TokenMoments, is_compared=True)
def isoscore_tokens(tokens: TokenMoments) -> float:
    participation_ratio = np.trace(tokens.scatter) ** 2 / np.vdot(tokens.scatter, tokens.scatter)
    return float(score_of_ratio(participation_ratio, len(tokens.mean)))


@metric("mean_cosine_tokens", reads=TokenMoments)
def mean_cosine_tokens(tokens: TokenMoments) -> float:
    """Over all pairs of two different tokens."""
    all_cosines = tokens.direction_sum @ tokens.direction_sum
    return float((all_cosines - tokens.count) / (tokens.count * (tokens.count - 1)))
