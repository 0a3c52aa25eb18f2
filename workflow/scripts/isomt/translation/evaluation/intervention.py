"""The job that translates with the languages' mean offsets removed or swapped."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from isomt.errors import IsomtError
from isomt.specs import Direction, Intervention, ModelCard, target_of
from isomt.storage.bitext import read_pairs
from isomt.storage.features import save_features
from isomt.storage.files import whole_folder, write_json, write_text
from isomt.translation.catalogue import no_such_layer
from isomt.translation.evaluation.halves import FITTED_ROWS, SCORED_ROWS
from isomt.translation.evaluation.inference import features_of, last_layer
from isomt.translation.loading import load_translator
from isomt.translation.shifting import Shifted, mean_output
from isomt.translation.translator import Example

ByLanguage = dict[str, torch.Tensor]


def _next_languages(languages: list[str]) -> dict[str, str]:
    return dict(zip(languages, [*languages[1:], languages[0]], strict=True))


def shifts(means: ByLanguage, seed: int) -> dict[str, ByLanguage]:
    """For each change, what it adds to each language's states."""
    centre = torch.stack(list(means.values())).mean(dim=0)
    random, following = np.random.RandomState(seed), _next_languages(list(means))

    def at_random(like: torch.Tensor) -> torch.Tensor:
        direction = torch.from_numpy(random.standard_normal(len(like))).to(like.device)
        return direction * like.norm() / direction.norm()

    return {
        "none": {language: torch.zeros_like(centre) for language in means},
        "remove": {language: centre - own for language, own in means.items()},
        "swap": {language: means[following[language]] - own for language, own in means.items()},
        "random": {language: at_random(centre - own) for language, own in means.items()},
    }


def intervene(
    card: ModelCard,
    files: list[Path],
    directions: list[Direction],
    evaluation_sets: list[Path],
    intervention: Intervention,
    beam: int,
    output: Path,
    device: str = "cpu",
) -> None:
    """Write the translations and last layer's features of each change, as OUTPUT/CHANGE/PAIR.*."""
    translator = load_translator(card, files, device)
    depth = len(translator.decoder_layers())
    if (layer := intervention.layer or (depth + 1) // 2) > depth:
        raise IsomtError(f"intervention.layer, for {card.name}: {no_such_layer(layer, depth)}")
    sets = [list(read_pairs(path)) for path in evaluation_sets]
    to_fit: dict[str, list[Example]] = defaultdict(list)
    for direction, pairs in zip(directions, sets, strict=True):
        to_fit[target_of(direction.pair)] += translator.examples(pairs, direction)[FITTED_ROWS]
    means = {language: mean_output(translator, layer, own) for language, own in to_fit.items()}
    changes = shifts(means, intervention.seed)
    with whole_folder(output) as folder:
        for change, of_language in changes.items():
            for direction, pairs in zip(directions, sets, strict=True):
                shift = intervention.size * of_language[target_of(direction.pair)]
                shifted, scored = Shifted(translator, layer, shift), pairs[SCORED_ROWS]
                lines = shifted.translate(shifted.examples(scored, direction), beam)
                stem = folder / change / direction.pair
                write_text(stem.with_suffix(".txt"), "".join(f"{line}\n" for line in lines))
                arrays = last_layer(features_of(shifted, scored, direction))
                save_features(stem.with_suffix(".npz"), arrays)
        towards = {name: _next_languages(list(means)) if name == "swap" else {} for name in changes}
        write_json(
            folder / "changes.json", {"layer": layer, "size": intervention.size, "changes": towards}
        )
