"""Whether a GPU job will find its result in the store. Asked once the job's inputs are there."""

from pathlib import Path
from typing import Any

from isomt.corpus.similarity_store import similarities_entry
from isomt.files import read_json
from isomt.store import is_built
from isomt.study.layout import fill
from isomt.study.plan import Plan
from isomt.translation.training import matched, model_folder


def model_is_stored(plan: Plan, wildcards: Any) -> bool:
    models = plan.models
    model = models[wildcards.model]
    training, binaries = models.training(model), [Path(path) for path in models.binaries(model)]
    try:
        if match := models.match(model):
            training = matched(training, match, read_json(Path(models.trained_first(model)[0])))
        return model_folder(Path(plan.layout.store), binaries, training).is_finished
    except FileNotFoundError:
        return False


def similarities_are_stored(plan: Plan, wildcards: Any) -> bool:
    encoder = [Path(path) for path in plan.corpora.encoder(wildcards.corpus)]
    languages, store = plan.corpora.languages(wildcards.pair), Path(plan.layout.store)
    try:
        text = read_json(Path(fill(plan.layout.shard_tally, wildcards))).get("text_digest")
        return bool(text) and is_built(similarities_entry(store, text, encoder, languages))
    except FileNotFoundError:
        return False
