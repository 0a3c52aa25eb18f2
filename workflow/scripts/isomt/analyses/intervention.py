"""Translating with the languages' mean offsets removed or swapped, and the scores after that."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from isomt.analyses import Output, Place, analysis
from isomt.analyses.features import features_of, last_layer
from isomt.analyses.score_tables import Identity
from isomt.analyses.translations import read_lines, write_lines
from isomt.errors import IsomtError
from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.documents import UnitFiles
from isomt.quality.metrics.bleu import bleu
from isomt.quality.off_target import identifier_of
from isomt.specs import Direction, Json, target_of
from isomt.storage.bitext import read_pairs
from isomt.storage.columns import POOLED, SYSTEM_COLUMNS
from isomt.storage.features import Features, save_features
from isomt.storage.files import read_json, whole_folder, write_json, write_tsv
from isomt.translation.catalogue import no_such_layer
from isomt.translation.model_files import ModelFiles

# The offsets are fitted on some rows of an evaluation set, and tried on the others.
_FITTED_ROWS, _SCORED_ROWS = slice(0, None, 2), slice(1, None, 2)
_COLUMNS = (
    *(*SYSTEM_COLUMNS, "pair", "layer", "change", "toward", "size"),
    *("bleu", "off_target_rate", "isoscore", "isoscore_debiased", "n"),
)


@dataclass(frozen=True)
class Intervention:
    layer: int | None  # of the decoder, from 1; None for the middle one
    size: float
    seed: int


@analysis(
    Place.MODEL,
    writes={"intervened": Output("intervened/{evaluation}")},
    memory_gb=(6, 3),
    minutes=(120, 60),
    version=2,
)
def intervene(
    model: ModelFiles,
    directions: list[Direction],
    evaluation_sets: list[Path],
    intervention: Intervention,
    beam: int,
    intervened: Path,
    device: str = "cpu",
) -> None:
    """Each change's translations and last layer's features, as INTERVENED/CHANGE/PAIR.*."""
    from isomt.translation.shifting import Shifted, mean_output, next_languages, shifts

    translator = model.load(device)
    depth = len(translator.decoder_layers())
    if (layer := intervention.layer or (depth + 1) // 2) > depth:
        raise IsomtError(
            f"intervention.layer, for {model.card.name}: {no_such_layer(layer, depth)}"
        )
    sets = [list(read_pairs(path)) for path in evaluation_sets]
    to_fit: dict[str, list] = defaultdict(list)
    for direction, pairs in zip(directions, sets, strict=True):
        to_fit[target_of(direction.pair)] += translator.examples(pairs, direction)[_FITTED_ROWS]
    means = {
        language: mean_output(translator, layer, examples) for language, examples in to_fit.items()
    }
    changes = shifts(means, intervention.seed)
    with whole_folder(intervened) as folder:
        for change, of_language in changes.items():
            for direction, pairs in zip(directions, sets, strict=True):
                shift = intervention.size * of_language[target_of(direction.pair)]
                shifted, scored = Shifted(translator, layer, shift), pairs[_SCORED_ROWS]
                lines = shifted.translate(shifted.examples(scored, direction), beam)
                stem = folder / change / direction.pair
                write_lines(stem.with_suffix(".txt"), lines)
                arrays = last_layer(features_of(shifted, scored, direction))
                save_features(stem.with_suffix(".npz"), arrays)
        towards = {name: next_languages(list(means)) if name == "swap" else {} for name in changes}
        done = {"layer": layer, "size": intervention.size, "changes": towards}
        write_json(folder / "changes.json", done)


def _isoscores(cloud: SentenceMeans) -> Json:
    scores = {"isoscore": cloud.spread.isoscore(), "isoscore_debiased": cloud.debiased.value}
    return scores | {"n": len(cloud.points)}


@analysis(
    Place.CPU,
    writes={"interventions": Output("scores/{evaluation}/interventions.tsv", "interventions")},
    memory_gb=(2, 2),
    minutes=30,
    option="intervention",
    applies=lambda model: model.translates and len(set(map(target_of, model.pairs))) > 1,
)
def score_interventions(
    identity: Identity,
    intervened: Path,
    tokenizers: dict[str, str],
    evaluation_sets: list[Path],
    unit_files: UnitFiles,
    interventions: Path,
) -> None:
    warnings.simplefilter("ignore", UserWarning)  # `measure_geometry` says if the set is too small
    done, by_pair = read_json(intervened / "changes.json"), defaultdict(list)
    sets = {
        pair: list(read_pairs(path))[_SCORED_ROWS]
        for pair, path in zip(tokenizers, evaluation_sets, strict=True)
    }
    identifier, documents = identifier_of(sets), unit_files.read()
    for change, towards in done["changes"].items():
        key = {**identity.labels, "layer": done["layer"], "size": done["size"], "change": change}
        clouds = []
        for pair, tokenizer in tokenizers.items():
            lines = read_lines(intervened / change / f"{pair}.txt")
            features = Features(intervened / change / f"{pair}.npz")
            clouds += SentenceMeans.by_layer(features, "decoder", documents)
            scores = {
                "toward": towards.get(target_of(pair), ""),
                "bleu": bleu.scorer(tokenizer).score(lines, [target for _, target in sets[pair]]),
                "off_target_rate": identifier.off_target(lines, target_of(pair)).rate,
            }
            by_pair[pair].append(key | scores | _isoscores(clouds[-1]))
        by_pair[POOLED].append(key | _isoscores(SentenceMeans.joined(clouds)))
    rows = (row | {"pair": pair} for pair, of_pair in by_pair.items() for row in of_pair)
    write_tsv(interventions, _COLUMNS, rows)
