"""What sets a layer's score although it says little of the sentences: a norm, or a few tokens."""

from collections.abc import Iterator
from typing import cast

from isomt.geometry.intervals import Score
from isomt.geometry.layers import Layer
from isomt.geometry.metrics import Measured
from isomt.storage.columns import BEFORE_NORM

_FACTOR = 2  # between two counts of the dimensions in use
_NEARLY_A_LINE = 1.5  # dimensions
_Layers = list[tuple[Layer, dict[str, Measured]]]


def _dimensions(layer: Layer, score: Measured) -> float:
    """The debiased participation ratio."""
    return max(1 + cast(Score, score).value * (layer.dim - 1), 1)


def _far_apart(layers: _Layers, name: str, other: str) -> list[tuple[Layer, float, float]]:
    """The farthest first."""
    both = (
        (layer, _dimensions(layer, scores[name]), _dimensions(layer, scores[other]))
        for layer, scores in layers
        if other in scores
    )
    ratios = {found: max(found[1:]) / min(found[1:]) for found in both}
    return sorted(
        (found for found in ratios if ratios[found] > _FACTOR), key=lambda found: -ratios[found]
    )


def _listed(layers: list[Layer]) -> str:
    numbers = sorted({layer.layer for layer in layers})
    return f"layer{'s' * bool(numbers[1:])} {', '.join(map(str, numbers))}"


def artefacts_of(layers: _Layers) -> Iterator[str]:
    """Of one side of one model, in words. `layers` has each of its pairs at each layer."""
    if found := _far_apart(layers, "isoscore_content", f"isoscore_content{BEFORE_NORM}"):
        layer, after, before = found[0]
        yield (
            f"its {layer.side}'s final norm decides the last layer's score. On {layer.pair}, that "
            f"layer uses {before:.1f} dimensions before the norm and {after:.1f} after it."
        )
    if found := _far_apart(layers, "isoscore_debiased", "isoscore_content"):
        layer, with_all, without = found[0]
        numbers = _listed([place for place, _, _ in found])
        yield (
            f"special or prompt tokens decide its {layer.side}'s score at {numbers}. On "
            f"{layer.pair}, layer {layer.layer} uses {with_all:.1f} dimensions with them and "
            f"{without:.1f} without."
        )
    counts = ((layer, _dimensions(layer, scores["isoscore_content"])) for layer, scores in layers)
    if lines := [layer for layer, count in counts if count < _NEARLY_A_LINE]:
        yield (
            f"at its {lines[0].side}'s {_listed(lines)} the sentences lie along one line, even "
            "without special tokens. Often a common token, such as a full stop, has a huge state."
        )
