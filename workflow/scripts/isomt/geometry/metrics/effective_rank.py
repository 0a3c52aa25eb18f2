"""The effective rank of Roy and Vetterli (2007)."""

import numpy as np

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.metrics import metric


@metric("effective_rank", reads=SentenceMeans, format=".1f")
def effective_rank(cloud: SentenceMeans) -> float:
    """The perplexity of the centred points' singular values, taken as shares of their sum."""
    eigenvalues = cloud.spread.eigenvalues
    singular_values = np.sqrt(eigenvalues[eigenvalues > 0])
    shares = singular_values / singular_values.sum()
    return float(np.exp(-shares @ np.log(shares)))
