"""`isomt check` reads what a study has stored, and names what is damaged."""

import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from isomt.errors import IsomtError
from isomt.storage.binaries import is_as_stated
from isomt.storage.damage import MAKE_IT_AGAIN, damaged
from isomt.storage.left_out import present
from isomt.storage.seals import matches_seal, sealed_below
from isomt.study.plan.plan import Plan
from isomt.study.plan.trained import TrainedModel
from isomt.translation.model_folder import ModelFolder

_FROM_THE_STORE = (
    "Restore it from a backup. Otherwise the job that next needs it makes it anew, or stops."
)


def _require_sound_archive(path: Path, way_out: str) -> None:
    """Checkpoints and features are zip files, with a checksum for each member."""
    try:
        with zipfile.ZipFile(path) as archive:
            is_sound = archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error):
        is_sound = False
    if not is_sound:
        raise damaged(path, way_out)


def _require_sound_model(model: TrainedModel) -> None:
    """A finished model's selected weights; or the binaries that an unfinished one will read."""
    if not Path(model.record).exists():
        for binaries in filter(Path.exists, map(Path, model.binaries)):
            if not is_as_stated(binaries):
                raise damaged(binaries)
        return
    folder, checkpoint = ModelFolder.of_record(Path(model.record)), Path(model.files[0])
    if folder.finished and checkpoint.is_symlink() and checkpoint.exists():
        _require_sound_archive(checkpoint.resolve(), folder.way_out_of_damage)


def find_damage(plan: Plan) -> Iterator[str]:
    root = Path(plan.layout.root)
    for path in sealed_below(root):
        if not matches_seal(path):
            is_stored = path.is_relative_to(plan.layout.store)
            yield str(damaged(path, _FROM_THE_STORE if is_stored else MAKE_IT_AGAIN))
    features = (evaluation.outputs("features") for evaluation in plan.evaluations)
    paths = present(filter(Path.exists, (Path(path) for paths in features for path in paths)))
    checks = [partial(_require_sound_model, model) for model in plan.trained]
    for check in checks + [partial(_require_sound_archive, path, MAKE_IT_AGAIN) for path in paths]:
        try:
            check()
        except IsomtError as error:
            yield str(error)
