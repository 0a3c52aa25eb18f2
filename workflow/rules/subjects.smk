# What a job is about: from its wildcards to the part of the plan that knows the rest.

from isomt.study.plan.datasets import Dataset
from isomt.study.plan.filtering import FilteredPair, FittedModel
from isomt.study.plan.parts import Text, part_named


def part(w):
    return part_named(study, w.corpus, w.pair, w.part)


def text(w):
    return Text(study, w.corpus, w.pair, w.split)


def fitted_identifier(w):
    return FittedModel(study, w.filter, "language_id")


def fitted_encoder(w):
    return FittedModel(study, w.filter, "encoder")


def filtered(w):
    return FilteredPair(study, w.corpus, w.pair)


def dataset(w):
    return Dataset.in_folder(study, w.data)


def vocabulary(w):
    return dataset(w).vocabulary(w.vocabulary)


def model(w):
    return plan.models[w.model]


def model_with_recipe(w):
    return plan.first_with_recipe(w.recipe)


def wildcard_values(w):
    return dict(w.items())


def labels_of_data(w):
    return dataset(w).labels | {name: value for name, value in w.items() if name != "data"}


def files_of(*readings):
    """A view's files, by what it reads, as a rule's inputs."""
    return [path for by_name in readings for paths in by_name.values() for path in paths]
