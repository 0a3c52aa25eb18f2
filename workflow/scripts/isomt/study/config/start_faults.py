"""Faults of a recipe's `init_from` and `lora`, and of the model folders that a config names."""

from collections.abc import Iterator
from pathlib import Path

from isomt.errors import IsomtError
from isomt.sections import is_hub_name
from isomt.study.config.origins import Origin
from isomt.study.config.recipes import Recipe
from isomt.study.config.study import Study
from isomt.study.variants import Variant
from isomt.translation.catalogue import shape_of
from isomt.translation.stored_model import StoredModel

_SCHEDULES = ("inverse_sqrt", "fixed")
_SET_BY_A_HUB_MODEL = ("arch", "tag", "language_layers", "user_dir", "vocabulary")


def faults_of_origin(study: Study, origin: Origin) -> Iterator[str]:
    """Each as `key: what is wrong`."""
    if (location := origin.huggingface) and not is_hub_name(location):
        if not Path(location).is_dir():
            yield (
                f"huggingface: '{location}' is neither a folder nor a hub name such as "
                "google-t5/t5-small"
            )
        elif not Path(location, "config.json").is_file():
            yield f"huggingface: '{location}' is no model's folder, since it has no config.json"
    if not origin.model:
        return
    if Path(origin.model).resolve().is_relative_to(Path("results", study.name).resolve()):
        yield (
            "model: this model is one of this study's own results, so running the study may "
            "overwrite it. Give this study another `name`, or copy the model with `isomt export` "
            "and name the copy"
        )
        return
    try:
        StoredModel.open(Path(origin.model)).require_as_described()
    except IsomtError as error:
        yield f"model: {error}"


def _faults_with_one_of_ours(recipe: Recipe, start: StoredModel) -> Iterator[str]:
    theirs, ours = start.shape, shape_of(recipe.training(1, {}, 1.0))
    for key in ("language_layers", "cipher"):
        if key in theirs:
            yield f"init_from.model: training cannot start from a model with `{key}`"
            return
    free = {"language_layers"} | (set() if start.is_tagged else {"tag"})
    for key in sorted({*theirs, *ours} - free):
        if key not in theirs:
            yield f"{key}: the starting model was trained without this; remove it"
        elif theirs[key] != ours.get(key):
            yield f"{key}: the starting model has {theirs[key]}, and the recipe must too"
    codes = start.model.card.user_code, recipe.user_code
    if len({code and code.digest for code in codes}) > 1:
        yield "user_dir: it must hold the very code that the starting model was trained with"


def _faults_with_a_hub_model(recipe: Recipe, start: Origin) -> Iterator[str]:
    for key in _SET_BY_A_HUB_MODEL:
        if getattr(recipe, key) != Recipe.model_fields[key].get_default(call_default_factory=True):
            yield f"{key}: a hub model brings its own layers, tokenizer and prompt; remove this key"
    for key, value in recipe.options.items():
        if key != "lr_scheduler" or value not in _SCHEDULES:
            yield f"options.{key}: a hub model takes only `lr_scheduler`: {' or '.join(_SCHEDULES)}"
    if start.dtype != "float32" and not (recipe.lora and start.dtype == "bfloat16"):
        yield "init_from.dtype: it must be float32, or with `lora` also bfloat16"
    if start.stored and "checkpoint" in start.stored.model.card.files:
        yield (
            "init_from.model: training can start from a fine-tuned Hugging Face model only after "
            "it is exported. Run `isomt export` on it, and name the folder that this writes"
        )


def faults_of_start(study: Study, recipe: Recipe, controls: list[Variant]) -> Iterator[str]:
    start = recipe.init_from
    if start and (faults := list(faults_of_origin(study, start))):
        yield from (f"init_from.{fault}" for fault in faults)
        return
    if recipe.lora and not recipe.fine_tunes_a_hub_model:
        yield "lora: adapters go on a hub model; add `init_from: {huggingface: NAME}`"
    if not start:
        return
    if stored := start.stored_fairseq:
        yield from _faults_with_one_of_ours(recipe, stored)
    else:
        yield from _faults_with_a_hub_model(recipe, start)
    for control in controls:
        if control.tagging or control.training or (control.multi_vocabulary and not stored):
            yield (
                f"init_from: the control {control.name} needs a model that starts from nothing, "
                "that is, from random weights. Remove `init_from`, or take this control out of the "
                "experiment's `controls`"
            )
