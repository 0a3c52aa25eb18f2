"""The mean of a training's best checkpoints, which is usually better than any one of them."""

from pathlib import Path

from isomt.specs import Json
from isomt.translation import checkpoints
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.selection import CRITERIA, ranked_updates


def _mean_checkpoint(paths: list[Path]) -> Json:
    """All but the weights is the first one's. Only two checkpoints are held at a time."""
    state = checkpoints.load(paths[0])
    weights = state["model"]
    sums = {name: tensor.double() for name, tensor in weights.items() if tensor.is_floating_point()}
    for path in paths[1:]:
        further = checkpoints.load(path)["model"]
        sums = {name: total + further[name] for name, total in sums.items()}
    for name, total in sums.items():
        weights[name].copy_(total / len(paths))  # in place, so that tied weights stay tied
    return state


def save_means(folder: ModelFolder, history: list[Json], count: int) -> dict[str, list[int]]:
    """One for each criterion, so that another `select_by` needs no training.

    Returns the updates that went into each.
    """
    best = {criterion: ranked_updates(history, criterion)[:count] for criterion in CRITERIA}
    averaged = {criterion: updates for criterion, updates in best.items() if len(updates) > 1}
    for criterion, updates in averaged.items():
        mean = _mean_checkpoint(list(map(folder.weights, updates)))
        checkpoints.save(folder.mean_weights(criterion), mean)
    return averaged
