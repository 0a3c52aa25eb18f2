"""The jobs that run a finished model over an evaluation set."""

from pathlib import Path

import numpy as np

from isomt.errors import IsomtError
from isomt.specs import Direction, ModelCard
from isomt.storage.bitext import Pair, read_pairs
from isomt.storage.features import SIDES, save_features, sentence_ids
from isomt.storage.files import whole_folder, write_text
from isomt.storage.token_moments import save_moments
from isomt.translation.loading import load_translator
from isomt.translation.model_folder import ModelFolder
from isomt.translation.translator import Translator


def translate(
    card: ModelCard,
    files: list[Path],
    direction: Direction,
    evaluation_set: Path,
    beam: int,
    output: Path,
    device: str = "cpu",
) -> None:
    """Write one translation a line, in the evaluation set's order."""
    translator = load_translator(card, files, device)
    examples = translator.examples(list(read_pairs(evaluation_set)), direction)
    write_text(output, "".join(f"{line}\n" for line in translator.translate(examples, beam)))


def features_of(
    translator: Translator, pairs: list[Pair], direction: Direction, batch_size: int = 64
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


def dump_features(
    card: ModelCard,
    files: list[Path],
    direction: Direction,
    evaluation_set: Path,
    output: Path,
    device: str = "cpu",
) -> None:
    """Write each sentence's mean hidden state at every layer."""
    translator = load_translator(card, files, device)
    save_features(output, features_of(translator, list(read_pairs(evaluation_set)), direction))


def dump_snapshots(
    card: ModelCard,
    files: list[Path],
    record: Path,
    directions: list[Direction],
    evaluation_sets: list[Path],
    output: Path,
    device: str = "cpu",
) -> None:
    """Write the last layer's features at each kept update, as OUTPUT/UPDATES/PAIR.npz."""
    model = ModelFolder.of_record(record)
    with whole_folder(output) as folder:
        for updates in model.finished["snapshots"]:
            translator = load_translator(card, [model.weights(updates), *files[1:]], device)
            for direction, path in zip(directions, evaluation_sets, strict=True):
                arrays = features_of(translator, list(read_pairs(path)), direction)
                save_features(folder / str(updates) / f"{direction.pair}.npz", last_layer(arrays))


def last_layer(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: array[:, -1:] if array.ndim == 3 else array for name, array in arrays.items()}


def dump_token_moments(
    card: ModelCard,
    files: list[Path],
    directions: list[Direction],
    evaluation_sets: list[Path],
    output: Path,
    device: str = "cpu",
) -> None:
    """Write the moments of every layer's token states, as OUTPUT/SIDE/PAIR.npz."""
    translator = load_translator(card, files, device)
    with whole_folder(output) as folder:
        for direction, path in zip(directions, evaluation_sets, strict=True):
            examples = translator.examples(list(read_pairs(path)), direction)
            for side, layers in translator.token_moments(examples).items():
                save_moments(folder / side / f"{direction.pair}.npz", layers)
