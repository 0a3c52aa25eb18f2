"""What differs between two sets of settings, and which finished models that touches."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isomt.errors import IsomtError
from isomt.jobs.receipts import Receipts
from isomt.storage.files import read_json
from isomt.study.plan.lineage import lineage
from isomt.study.plan.plan import Plan
from isomt.study.plan.trained import TrainedModel
from isomt.translation.training.continuing import earlier_stages
from isomt.translation.training.job import course_of

_LIMITS = {"max_epochs", "max_updates", "patience"}


@dataclass(frozen=True)
class FinishedModel:
    id: str
    recipe_changes: list[str]  # which retrain it
    data_changes: list[str]  # which may
    trains_on: bool  # from its last save, since only its limits have risen

    @property
    def fate(self) -> str:
        if not self.recipe_changes:
            words = "will be retrained if its rows or its starting weights differ"
        elif self.trains_on:
            words = "will train on from its last save"
            words += ", unless its rows or its starting weights differ" * bool(self.data_changes)
        else:
            words = "will be retrained"
        return f"{self.id}: {words}; changed: {', '.join(self.recipe_changes + self.data_changes)}"


def changed_keys(old: Any, new: Any, path: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        is_off_in_both = all(value is None or value is False for value in (old, new))
        return [] if old == new or is_off_in_both else [path]
    return [
        key
        for name in {**old, **new}
        for key in changed_keys(old.get(name), new.get(name), f"{path}.{name}".lstrip("."))
    ]


def _goes_on(model: TrainedModel) -> bool:
    with suppress(FileNotFoundError, IsomtError):
        files = list(map(Path, model.start_files))
        course = course_of(list(map(Path, model.binaries)), model.training, files)
        return bool(earlier_stages(Path(model.layout.store, "models"), course, model.training))
    return False


def changed_models(plan: Plan) -> list[FinishedModel]:
    return [model for model in finished_models(plan) if model.recipe_changes or model.data_changes]


def finished_models(plan: Plan) -> Iterator[FinishedModel]:
    receipts = Receipts(Path(plan.layout.root))
    for model in plan.trained:
        if (record := Path(model.record)).exists():
            old, new = read_json(record)["lineage"], lineage(model)
            data = changed_keys(old["data"], new["data"])
            data += sorted(map(str, receipts.changes_behind(record, also_outside=True)))
            recipe = changed_keys(old["recipe"], new["recipe"])
            only_limits = bool(recipe) and {key.split(".")[0] for key in recipe} <= _LIMITS
            yield FinishedModel(model.id, recipe, data, only_limits and _goes_on(model))
