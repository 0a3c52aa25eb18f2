"""What lies in a study's folder, and is needed neither by its config nor by another study."""

from collections.abc import Iterator
from pathlib import Path

from isomt.jobs.receipts import CONTENTS
from isomt.storage.digests import file_digest
from isomt.storage.files import read_json
from isomt.storage.seals import sealed_below, stated_seal
from isomt.storage.store import KEY_VERSIONS
from isomt.study.changes import changed_models
from isomt.study.plan.layout import RESULTS
from isomt.study.plan.plan import Plan
from isomt.translation.model_folder import ModelFolder
from isomt.version_1.contents import imported_files

_BY_MODEL = ("models", "features", "translations", "snapshots", "scores", "comet", "tensorboard")
_MODEL_DEPTH = "*/*/*/*/*"


def unsettled_models(plan: Plan) -> list[str]:
    """Until these are trained, nobody can tell what of the store they will take or go on from."""
    unfinished = [model.id for model in plan.trained if not Path(model.record).exists()]
    return unfinished + [model.id for model in changed_models(plan)]


def _files_used_by(study: Path) -> list[str]:
    contents = read_json(study / CONTENTS) if (study / CONTENTS).exists() else {}
    return list(contents["uses"]) if "uses" in contents else imported_files(study)


def _used_elsewhere(root: Path) -> set[Path]:
    """The files that any study of this folder imports or starts from, and where they lead."""
    used: set[Path] = set()
    for study in Path(RESULTS).glob("*/provenance"):
        for path in map(Path, _files_used_by(study.parent)):
            used |= {path.parent.resolve() / path.name, path.resolve()}
    return {path for path in used if path.is_relative_to(root.resolve())}


def _results_of_dropped_models(plan: Plan) -> Iterator[Path]:
    root = Path(plan.layout.root)
    for kind in _BY_MODEL:
        for folder in filter(Path.is_dir, (root / kind).glob(_MODEL_DEPTH)):
            if folder.relative_to(root / kind).as_posix() not in plan.models:
                yield folder


def _dropped_text(plan: Plan) -> Iterator[Path]:
    root, layout = Path(plan.layout.root), plan.layout
    kept = {Path(dataset.path(layout.sides_check)).parent for dataset in plan.targets.datasets}
    kept |= {Path(part.path(layout.part_record)).parents[1] for part in plan.parts}
    kept |= {Path(pair.path(layout.filtered)).parent for pair in plan.filtered}
    for pattern in ("data/*/*", "corpora/*/*"):
        yield from (
            folder for folder in root.glob(pattern) if folder.is_dir() and folder not in kept
        )


def _stored(plan: Plan, going: list[Path]) -> Iterator[Path]:
    store = Path(plan.layout.store)
    needed = {ModelFolder.of_record(Path(model.record)).path for model in plan.trained}
    yield from (folder for folder in store.glob("models/*") if folder not in needed)
    # Any other entry is needed while a copy of it is.
    copies = {
        stated_seal(path)
        for path in sealed_below(store.parent)
        if not any(map(path.is_relative_to, (store, *going)))
    }
    for kind in KEY_VERSIONS.keys() - {"models"}:
        for folder in store.glob(f"{kind}/*"):
            result = folder / "result"
            if not result.exists() or (stated_seal(result) or file_digest(result)) not in copies:
                yield folder


def unneeded(plan: Plan, with_store: bool) -> list[Path]:
    used = _used_elsewhere(Path(plan.layout.root))

    def is_free(folder: Path) -> bool:
        return not any(path.is_relative_to(folder.resolve()) for path in used)

    going = list(filter(is_free, [*_results_of_dropped_models(plan), *_dropped_text(plan)]))
    return sorted(going + list(filter(is_free, _stored(plan, going) if with_store else [])))
