"""The settings behind a model, kept with it for `isomt check` to compare."""

from isomt.downloads.addresses import shown, with_addresses
from isomt.specs import Json, canonical
from isomt.study.config.corpora import NOT_ABOUT_THE_TEXT
from isomt.study.config.filters import Filter
from isomt.study.plan.datasets import Dataset
from isomt.study.plan.trained import TrainedModel

_NOT_TRAINED_ON: Json = {
    "test": True,
    **{split: {"__all__": NOT_ABOUT_THE_TEXT} for split in ("train", "dev")},
}


def _keys_that_are_on(rules: Filter) -> Json:
    """So that a new step, while it is off, changes no model's record."""
    chosen = rules.model_dump(exclude={"max_rejected"}, exclude_none=True)
    return {key: value for key, value in chosen.items() if value is not False}


def _data_settings(dataset: Dataset) -> Json:
    study, corpus = dataset.study, dataset.settings.corpus
    rules = study.filter_of(corpus)
    scripts: dict[str, list[str]] = {}
    texts = {}
    for pair in dataset.pairs:
        sources = study.corpora[corpus].pairs[study.stored_pair(corpus, pair)]
        texts[pair] = sources.model_dump(exclude=_NOT_TRAINED_ON, exclude_defaults=True)
        scripts |= {language.tag: language.scripts for language in study.languages_of(pair)}
    labels = {tag: accepted for tag in scripts if (accepted := study.labels_of(tag)) is not None}
    return {
        **({"identified_as": labels} if labels and rules and rules.language_id else {}),
        **dataset.settings.model_dump(include={"multiparallel", "balance", "max_pairs"}),
        **dataset.settings.model_dump(include={"disjoint"}, exclude_defaults=True),
        "filter": _keys_that_are_on(rules) if rules else None,
        "scripts": scripts if rules else {},
        "pairs": texts,
        "scored_on": {
            f"{text.corpus} {text.pair} {text.split}": text.part_names
            for text in dataset.scored_texts
        },
    }


def lineage(model: TrainedModel) -> Json:
    recipe, settings = model.recipe, model.dataset.settings
    data = {"sampling_seed": model.dataset.sampling_seed, **_data_settings(model.dataset)}
    if sized_by := model.dataset.sized_by:
        data["size_of"] = _data_settings(sized_by)
    data = with_addresses(shown, data)
    size = {model.vocabulary.system: model.vocabulary.spec.size}
    return {
        "recipe": {
            **canonical(model.training.without_paths),
            "vocabulary": size | recipe.vocabulary.model_dump(exclude={"bi", "multi"}),
            **({"init_from": model.start_files} if model.start else {}),
            "pairs": list(model.pairs),
            "validation_sentences": recipe.validation.max_sentences,
        },
        "data": {**data, "even_validation": model.group in settings.even_validation},
    }
