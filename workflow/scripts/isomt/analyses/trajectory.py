"""The last layer's geometry, and the bits per character, at each snapshot of a training."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from isomt.analyses import Output, Place, analysis
from isomt.analyses.features import features_of, last_layer
from isomt.analyses.likelihood import BITS, bits_per_character, loss_of
from isomt.analyses.score_tables import Identity
from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.curves import point_of
from isomt.geometry.documents import Documents, UnitFiles
from isomt.specs import Direction, Json
from isomt.storage.bitext import read_pairs
from isomt.storage.columns import CURVE_COLUMNS, POOLED
from isomt.storage.features import Features, save_features
from isomt.storage.files import read_json, whole_folder, write_json, write_tsv
from isomt.translation.model_files import ModelFiles
from isomt.translation.model_folder import ModelFolder

_LOSSES = "losses.json"


@analysis(
    Place.MODEL,
    writes={"snapshots": Output("snapshots/{evaluation}")},
    memory_gb=(6, 3),
    minutes=60,
    version=1,
)
def dump_snapshots(
    model: ModelFiles,
    pointer: Path,
    directions: list[Direction],
    evaluation_sets: list[Path],
    snapshots: Path,
    device: str = "cpu",
) -> None:
    """As SNAPSHOTS/UPDATES/PAIR.npz, with the losses beside them."""
    stored, sets = (
        ModelFolder.of_record(pointer),
        [list(read_pairs(path)) for path in evaluation_sets],
    )
    with whole_folder(snapshots) as folder:
        for updates in stored.finished["snapshots"]:
            translator = replace(model, files=[stored.weights(updates), *model.files[1:]]).load(
                device
            )
            losses = {}
            for direction, pairs in zip(directions, sets, strict=True):
                arrays = last_layer(features_of(translator, pairs, direction))
                save_features(folder / str(updates) / f"{direction.pair}.npz", arrays)
                losses[direction.pair] = loss_of(translator, pairs, direction)
            write_json(folder / str(updates) / _LOSSES, losses)


def _snapshot_points(folder: Path, pairs: list[str], documents: Documents) -> Iterator[Json]:
    files = {pair: Features(folder / f"{pair}.npz") for pair in pairs}
    for side in files[pairs[0]].sides:
        clouds = {
            pair: SentenceMeans.by_layer(file, side, documents)[-1] for pair, file in files.items()
        }
        if len(pairs) > 1:
            clouds[POOLED] = SentenceMeans.joined(list(clouds.values()))
        for pair, cloud in clouds.items():
            for metric, value in cloud.at_size(len(cloud.points)).items():
                point = point_of("updates", int(folder.name), metric, value)
                yield {"pair": pair, "side": side, **point}


@analysis(
    Place.CPU,
    writes={
        name: Output(f"scores/{{evaluation}}/{name}.tsv", "curves", only_on_its_dev_set=True)
        for name in ("trajectory", "bits")
    },
    memory_gb=2,
    minutes=20,
    applies=lambda model: model.follows_training,
)
def measure_trajectory(
    identity: Identity,
    pairs: list[str],
    snapshots: Path,
    unit_files: UnitFiles,
    trajectory: Path,
    bits: Path,
) -> None:
    warnings.simplefilter("ignore", UserWarning)  # `measure_geometry` says if the set is too small
    folders = sorted(snapshots.glob("[0-9]*"), key=lambda folder: int(folder.name))
    documents, labels = unit_files.read(), identity.labels
    points = (point for folder in folders for point in _snapshot_points(folder, pairs, documents))
    write_tsv(trajectory, CURVE_COLUMNS, (labels | point for point in points))
    of_losses = (
        labels
        | {"pair": pair}
        | point_of("updates", int(folder.name), BITS, bits_per_character(loss))
        for folder in folders
        for pair, loss in read_json(folder / _LOSSES).items()
    )
    write_tsv(bits, CURVE_COLUMNS, of_losses)
