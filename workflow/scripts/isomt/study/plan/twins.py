"""Models that the config alone shows to be equal. The later waits in the plan, not on a GPU.

The store decides what is equal, by content. So a wrong guess here costs time, and never a number.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from isomt.study.plan.trained import TrainedModel
from isomt.study.variants import MAIN_VARIANT


def _shaped_by(model: TrainedModel) -> tuple[object, ...]:
    settings, dataset, vocabulary = model.settings, model.dataset, model.vocabulary
    return (
        (settings.multiparallel, settings.disjoint, settings.balance, *dataset.rows_chosen_by),
        dataset.validation_peers,
        (vocabulary.name, vocabulary.spec, model.tagging, model.start_files),
        model.training.without_paths,
    )


def _in_earlier_variants(model: TrainedModel) -> Iterator[TrainedModel]:
    variants = [MAIN_VARIANT, *model.settings.users_variants]
    if model.variant in variants:
        for variant in variants[: variants.index(model.variant)]:
            if model.system in variant.systems:
                yield replace(model, variant=variant)


def _group_decides_data(model: TrainedModel) -> bool:
    settings = model.dataset.settings
    return bool(
        settings.multiparallel
        or settings.disjoint
        or settings.size_of
        or (settings.balance and not settings.max_pairs)
        or model.vocabulary.system == "multi"
    )


def _in_earlier_groups(model: TrainedModel) -> Iterator[TrainedModel]:
    """Of its own experiment and of earlier ones, under a variant of the same name."""
    study, is_tied_to_group = model.study, _group_decides_data(model)
    places = (
        (name, group)
        for name, settings in study.experiments.items()
        if settings.recipe
        and settings.corpus == model.settings.corpus
        and model.seed in study.seeds_of(name)
        for group in study.groups_of(name)
    )
    for name, group in takewhile(lambda place: place != (model.experiment, model.group), places):
        if group == model.group or (not is_tied_to_group and model.pairs[0] in study.groups[group]):
            for variant in study.experiments[name].all_variants:
                if variant.name == model.variant.name and model.system in variant.systems:
                    yield replace(model, experiment=name, group=group, variant=variant)


def twin_of(model: TrainedModel) -> TrainedModel | None:
    """An earlier model of the plan with the same data and recipe, whose weights it shares."""
    if model.variant.equal:
        return None if model.match else replace(model, variant=MAIN_VARIANT)
    if not (earlier := [*_in_earlier_variants(model), *_in_earlier_groups(model)]):
        return None
    shape = _shaped_by(model)
    return next((other for other in earlier if _shaped_by(other) == shape), None)


def trained_first(model: TrainedModel) -> str | None:
    """The record of the model that it is matched to, or would wait for on an idle GPU."""
    other = model.partner if model.match else twin_of(model)
    return other.record if other else None
