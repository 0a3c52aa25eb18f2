"""The workflow's interval over trained models, for numbers of the caller's own."""

from collections.abc import Hashable, Iterable

import numpy as np

from isomt.errors import IsomtError
from isomt.geometry.estimates import numbered
from isomt.geometry.intervals import Estimate, Score
from isomt.geometry.points import as_array
from isomt.inference import replicates


def over_models(values: Iterable[float], groups: Iterable[Hashable] | None = None) -> Estimate:
    """The mean of `values`, with a 95% interval over independently trained models.

    Values with one label in `groups`, such as those of one seed, count as one training.
    """
    numbers = as_array(values if hasattr(values, "detach") else list(values))
    if numbers.ndim != 1 or numbers.dtype.kind not in "fiu":
        raise IsomtError("`values` must be a flat list of numbers.")
    if len(unknown := np.flatnonzero(~np.isfinite(numbers))):
        raise IsomtError(f"Value {unknown[0]} (from 0) is {numbers[unknown[0]]}. Leave it out.")
    labels = numbered(range(len(numbers)) if groups is None else groups, len(numbers), "groups")
    if len(set(labels)) < 2:
        raise IsomtError("An interval needs values of at least two independent trainings.")
    labelled = zip(numbers.tolist(), labels, strict=True)
    return replicates.over_models(
        [Score(value, models=frozenset([str(label)])) for value, label in labelled]
    )
