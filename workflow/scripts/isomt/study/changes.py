"""What differs between two sets of settings, and which finished models that touches."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isomt.jobs.receipts import Receipts
from isomt.storage.files import read_json
from isomt.study.plan.lineage import lineage
from isomt.study.plan.plan import Plan


@dataclass(frozen=True)
class FinishedModel:
    id: str
    recipe_changes: list[str]  # which retrain it
    data_changes: list[str]  # which may


def changed_keys(old: Any, new: Any, path: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        is_off_in_both = all(value is None or value is False for value in (old, new))
        return [] if old == new or is_off_in_both else [path]
    return [
        key
        for name in {**old, **new}
        for key in changed_keys(old.get(name), new.get(name), f"{path}.{name}".lstrip("."))
    ]


def finished_models(plan: Plan) -> Iterator[FinishedModel]:
    receipts = Receipts(Path(plan.layout.root))
    for model in plan.trained:
        if (record := Path(model.record)).exists():
            old, new = read_json(record)["lineage"], lineage(model)
            data = changed_keys(old["data"], new["data"])
            data += sorted(map(str, receipts.changes_behind(record, also_outside=True)))
            yield FinishedModel(model.id, changed_keys(old["recipe"], new["recipe"]), data)
