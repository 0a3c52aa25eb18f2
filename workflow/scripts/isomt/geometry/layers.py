"""Which states a score is of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layer:
    """As the columns of metrics.tsv say it."""

    pair: str
    side: str
    layer: int
    is_final_layer: bool
    n: int
    dim: int
