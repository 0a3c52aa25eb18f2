"""What differs between two sets of settings, and which finished models that touches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from isomt.storage.digests import file_digest
from isomt.storage.files import read_json
from isomt.study.plan.lineage import lineage
from isomt.study.plan.parts import Text
from isomt.study.plan.plan import Plan
from isomt.study.plan.trained import TrainedModel


@dataclass(frozen=True)
class FinishedModel:
    id: str
    recipe_changes: list[str]  # which retrain it
    data_changes: list[str]  # which may


def changed_keys(old: Any, new: Any, path: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [path]
    return [
        key
        for name in {**old, **new}
        for key in changed_keys(old.get(name), new.get(name), f"{path}.{name}".lstrip("."))
    ]


@cache
def _changed_files(record: Path) -> list[str]:
    """Those of a part's files whose content is no longer what was read."""
    digests = read_json(record)["sha256"] if record.exists() else {}
    return [
        name
        for name, known in digests.items()
        if Path(name).is_file() and file_digest(Path(name)) != known
    ]


def _changed_text(model: TrainedModel) -> list[str]:
    study, settings = model.study, model.dataset.settings
    sized_by = study.experiments[settings.size_of] if settings.size_of else settings
    records = [record for text in model.dataset.scored_texts for record in text.records]
    for corpus in {settings.corpus, sized_by.corpus}:
        for pair in model.dataset.pairs:
            records += Text(study, corpus, pair, "train").records
            records += Text(study, corpus, pair, "dev").records
    return sorted({name for record in records for name in _changed_files(Path(record))})


def _newer_filter_models(model: TrainedModel) -> list[str]:
    """The user's files behind steps 5 and 6 that were written after the model's record."""
    rules = model.study.filter_of(model.settings.corpus)
    stamps = model.layout.stamps([file.at for file in rules.model_files] if rules else [])
    finished = Path(model.record).stat().st_mtime
    return sorted({name for name, _, written in stamps if written > finished})


def finished_models(plan: Plan) -> Iterator[FinishedModel]:
    for model in plan.trained:
        if Path(model.record).exists():
            old, new = read_json(Path(model.record))["lineage"], lineage(model)
            data = changed_keys(old["data"], new["data"])
            data += _changed_text(model) + _newer_filter_models(model)
            yield FinishedModel(model.id, changed_keys(old["recipe"], new["recipe"]), data)
