"""Other ways to measure the same states. A contrast that only some of them show is undecided."""

from dataclasses import dataclass

from isomt.geometry.intervals import Estimate
from isomt.inference.scores import DEBIASED

CONTENT = "isoscore_content"
STANDARDISED_CONTENT = "isoscore_content_standardised"
FIRST_VIEW = {CONTENT: "plain", STANDARDISED_CONTENT: "standardised"}  # of a pretrained model


@dataclass(frozen=True)
class Way:
    key: str
    words: str
    metric: str
    is_before_norm: bool = False


# Each changes one thing: from the paper's definition, and from the sentences' tokens alone.
BESIDE_THE_PAPERS = (
    Way("content", "without tags and EOS", CONTENT),
    Way("standardised", "standardised", "isoscore_standardised"),
    Way("before_norm", "before the final norm", DEBIASED, is_before_norm=True),
)
BESIDE_CONTENT = (
    Way("standardised", "standardised", STANDARDISED_CONTENT),
    Way("before_norm", "before the final norm", CONTENT, is_before_norm=True),
    Way("all_tokens", "with special and prompt tokens", DEBIASED),
)


def disagree(first: Estimate, other: Estimate) -> bool:
    """One shows a clear difference, which the other turns round or cuts to an unclear half."""
    larger, smaller = sorted((first, other), key=lambda estimate: -abs(estimate.value))
    if first.value * other.value < 0:
        return first.excludes_zero or other.excludes_zero
    has_shrunk = abs(smaller.value) < abs(larger.value) / 2
    return larger.excludes_zero and not smaller.excludes_zero and has_shrunk
