"""What differs between two sets of settings, and which finished models that touches."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from isomt.files import file_digest, read_json
from isomt.study.layout import fill
from isomt.study.model_plan import Model
from isomt.study.plan import Plan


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


def _changed_text(plan: Plan, model: Model) -> list[str]:
    experiment = plan.study.experiments[model.experiment]
    sized_by = plan.study.experiments.get(experiment.size_of or "", experiment)
    records = (
        record
        for corpus in {experiment.corpus, sized_by.corpus}
        for pair in plan.study.groups[model.group]
        for split in ("train", "dev")
        for record in plan.corpora.part_files(plan.layout.part_record, corpus, pair, split)
    )
    return sorted({name for record in records for name in _changed_files(Path(record))})


def _newer_filter_models(plan: Plan, model: Model, record: Path) -> list[str]:
    """The user's files behind steps 5 and 6 that were written after the model's record."""
    rules = plan.study.filter_of(plan.study.experiments[model.experiment].corpus)
    steps = [step for step in (rules.language_id, rules.encoder) if step] if rules else []
    stamps = plan.stamps([file.at for step in steps for file in step.inputs])
    return sorted({name for name, _, written in stamps if written > record.stat().st_mtime})


def finished_models(plan: Plan) -> Iterator[tuple[Model, list[str], list[str]]]:
    """Each with the changes to its recipe, which retrain it, and those to its data, which may."""
    for model in plan.models.trained:
        record = Path(fill(plan.layout.model_record, model=model.id))
        if record.exists():
            old, new = read_json(record)["lineage"], plan.models.lineage(model)
            data = changed_keys(old["data"], new["data"]) + _changed_text(plan, model)
            data += _newer_filter_models(plan, model, record)
            yield model, changed_keys(old["recipe"], new["recipe"]), data
