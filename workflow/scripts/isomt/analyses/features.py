"""Each sentence's mean hidden state at every layer."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from isomt.analyses import Output, Place, analysis
from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.storage.bitext import Pair, read_pairs
from isomt.storage.columns import BEFORE_NORM
from isomt.storage.features import SIDES, save_features, sentence_ids
from isomt.translation.model_files import ModelFiles

if TYPE_CHECKING:
    from isomt.translation.translator import Translator


def features_of(
    translator: "Translator", pairs: list[Pair], direction: Direction, batch_size: int = 64
) -> dict[str, np.ndarray]:
    examples = translator.examples(pairs, direction)
    arrays = translator.pooled_states(examples, batch_size)
    if not all(np.isfinite(states).all() for states in arrays.values()):
        raise IsomtError(f"The model's states on {direction.pair} are not finite: it has diverged.")
    for side in [side for side in SIDES if side in arrays]:
        lengths = [len(example.side(side).pooled) for example in examples]
        arrays[f"{side}_tokens"] = np.array(lengths, np.int32)
    sources, targets = zip(*pairs, strict=True)
    identities = {"source_id": sentence_ids(sources), "target_id": sentence_ids(targets)}
    return {**arrays, **identities, "row": np.arange(len(pairs))}


def last_layer(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """As the paper defines it, after any final norm."""
    kept = {name: array for name, array in arrays.items() if not name.endswith(BEFORE_NORM)}
    return {name: array[:, -1:] if array.ndim == 3 else array for name, array in kept.items()}


@analysis(
    Place.MODEL,
    writes={"features": Output("features/{evaluation}/{direction}.npz")},
    memory_gb=(6, 3),
    minutes=(15, 10),
    version=2,
    priority=3,  # before decoding, which is slow and which no figure of geometry needs
)
def dump_features(
    model: ModelFiles,
    direction: Direction,
    evaluation_set: Path,
    features: Path,
    device: str = "cpu",
) -> None:
    pairs = list(read_pairs(evaluation_set))
    save_features(features, features_of(model.load(device), pairs, direction))
