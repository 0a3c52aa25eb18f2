"""Faults that lie between the sections of a config, or between it and the disk."""

import difflib
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

from isomt.errors import unknown
from isomt.sections import File, is_address, is_hub_name
from isomt.specs import is_one_language
from isomt.study.config.corpora import Source
from isomt.study.config.recipe_faults import faults_of_recipes
from isomt.study.config.start_faults import faults_of_origin
from isomt.study.config.study import Study
from isomt.study.config.views import Selection
from isomt.text.cldr import code_among
from isomt.text.languages import LanguagePair

Faults = Iterator[str]


def find_faults(study: Study) -> list[str]:
    """Each as `key.path: what is wrong`. Later checks rely on the names being known."""
    checks = (_experiment_faults, faults_of_recipes, _source_faults, _output_faults)
    return list(_unknown_names(study)) or list(
        dict.fromkeys(fault for check in checks for fault in check(study))
    )


def _lookup(path: str, kind: str, names: Iterable[str | None], valid: Iterable[str]) -> Faults:
    for name in names:
        if name is not None and name not in valid:
            yield f"{path}: {unknown(kind, name, valid)}"


def _outputs(study: Study) -> Iterator[tuple[str, Selection]]:
    yield from ((f"tables.{name}", table) for name, table in (study.tables or {}).items())
    yield from ((f"figures.{name}", figure) for name, figure in (study.figures or {}).items())


def _unknown_names(study: Study) -> Faults:
    for name, corpus in study.corpora.items():
        yield from _lookup(f"corpora.{name}.filter", "filter", [corpus.filter], study.filters)
    for name, model in study.imported.items():
        others = study.imported.keys() - {name}
        yield from _lookup(f"imported.{name}.partner", "model", [model.partner], others)
        if name in ("bi", "multi"):
            yield (
                f"imported.{name}: the names bi and multi are reserved for the models that isomt "
                "trains; choose another"
            )
    for name, experiment in study.experiments.items():
        trained = [key for key, other in study.experiments.items() if other.recipe and key != name]
        for key, kind, named, valid in (
            ("corpus", "corpus", [experiment.corpus], study.corpora),
            ("also_evaluate_on", "corpus", experiment.also_evaluate_on, study.corpora),
            ("recipe", "recipe", [experiment.recipe], study.recipes),
            ("models", "model", experiment.models or [], study.imported),
            ("groups", "group", experiment.groups or [], study.groups),
            ("even_validation", "group", experiment.even_validation, study.groups),
            ("size_of", "experiment", [experiment.size_of], trained),
        ):
            yield from _lookup(f"experiments.{name}.{key}", kind, named, valid)
    for at, output in _outputs(study):
        experiments = output.experiments or []
        yield from _lookup(f"{at}.experiments", "experiment", experiments, study.experiments)
        yield from _lookup(f"{at}.groups", "group", output.groups or [], study.groups)
        yield from _lookup(f"{at}.dev", "corpus", [output.dev], study.corpora)


def _experiment_faults(study: Study) -> Faults:
    models = study.quality_models
    if study.asks_for("spbleu"):
        yield from _missing("quality_models.spbleu", [models.spbleu])
    for key in ("comet", "comet_encoder") if study.asks_for("comet") else ():
        yield from _missing_model(f"quality_models.{key}", getattr(models, key))
    for name, experiment in study.experiments.items():
        if faults := list(_single_language_faults(study, name)):
            yield from faults
            continue
        for group in study.groups_of(name):
            yield from _missing_text(study, name, study.groups[group])
            if experiment.recipe:
                yield from _training_faults(study, name, group)
                yield from _filter_faults(study, experiment.corpus, study.groups[group])
        for model in experiment.models or []:
            yield from _imported_faults(study, name, model)


def _single_language_faults(study: Study, name: str) -> Faults:
    models, pairs = study.experiments[name].models or [], study.pairs_of(name)
    on_the_hub = models and all(study.imported[model].huggingface for model in models)
    for group in study.groups_of(name):
        if single := next(filter(is_one_language, study.groups[group]), None):
            fault = f"groups.{group}: '{single}' is not a language pair"
            if not on_the_hub:
                yield (
                    f"{fault}; write it as source-target, such as en-ru. Only models that are "
                    "imported from `huggingface` can read one language alone"
                )
            elif not all(map(is_one_language, pairs)):
                yield (
                    f"{fault}, and experiments.{name} has pairs too. One experiment cannot measure "
                    "both, so make one for the single languages and another for the pairs"
                )


def _missing_text(study: Study, name: str, pairs: list[str]) -> Faults:
    experiment = study.experiments[name]
    evaluated_on = [experiment.corpus, *experiment.also_evaluate_on]
    needed = [(corpus, "dev") for corpus in evaluated_on]
    needed += [(experiment.corpus, "train")] if experiment.recipe else []
    for (corpus, split), pair in product(needed, pairs):
        if not study.has_text(corpus, pair, split):
            yield (
                f"corpora.{corpus}.pairs.{pair}.{split}: experiments.{name} needs this text, but "
                f"the config does not give it. Add it, or take {pair} out of the experiment's "
                "groups"
            )
    for corpus in evaluated_on:
        if len({study.has_text(corpus, pair, "test") for pair in pairs}) > 1:
            yield f"corpora.{corpus}: give a test set for all of {', '.join(pairs)} or none"


def _training_faults(study: Study, name: str, group: str) -> Faults:
    experiment, at = study.experiments[name], f"experiments.{name}"
    compares = max(map(len, study.groups.values())) > 1 or len(experiment.all_variants) > 1
    if len(study.groups[group]) < 2 and compares:
        yield (
            f"groups.{group}: a multilingual model needs two pairs or more ({at} trains one). To "
            "train bilingual models alone, give every group one pair, and use no control or variant"
        )
    if experiment.multiparallel and not study.pivot(group):
        yield (
            f"{at}.multiparallel: the pairs of {group} share no language, so they have no "
            "sentences in common. Remove `multiparallel`, or give every pair a common language"
        )
    if experiment.size_of:
        if group not in study.groups_of(experiment.size_of):
            yield f"{at}.size_of: {experiment.size_of} does not have the group {group}"
        if study.experiments[experiment.size_of].size_of:
            yield (
                f"{at}.size_of: {experiment.size_of} has a size_of too, and these cannot be "
                f"chained. Name the experiment that {experiment.size_of} takes its size from"
            )


def _filter_faults(study: Study, corpus: str, pairs: list[str]) -> Faults:
    rules = study.filter_of(corpus)
    if rules is None:
        return
    at = f"filters.{study.corpora[corpus].filter}"
    for language in (language for pair in pairs for language in study.languages_of(pair)):
        tag = language.tag
        if rules.max_foreign_letters is not None and not language.scripts:
            yield f"languages.{tag}.scripts: its script is not known; list it here, as [Latn]"
        for key, model in rules.models.items():
            labels = study.labels_of(tag) if key == "language_id" else None
            labels = [language.code] if labels is None else labels
            known = model.known_languages
            if labels and known and not any(code_among(label, known) for label in labels):
                yield (
                    f"{at}.{key}: this model does not know the language '{tag}'. Name a model "
                    f"that does, fit one on a list with '{tag}' ({key}: {{fit: ...}}), "
                    f"or switch the step off ({key}: null)"
                )
    for key, model in rules.models.items():
        yield from _missing(f"{at}.{key}", model.inputs)
    if rules.encoder and rules.encoder.sentence_transformer:
        yield from _missing_model(f"{at}.encoder", rules.encoder.sentence_transformer)


def _imported_faults(study: Study, experiment: str, name: str) -> Faults:
    model, at = study.imported[name], f"imported.{name}"
    if faults := list(faults_of_origin(study, model)):
        yield from (f"{at}.{fault}" for fault in faults)
        return
    if stored := model.stored_fairseq:
        for pair in sorted(set(model.pairs or []) - set(stored.pairs)):
            yield f"{at}.pairs: it translates {', '.join(stored.pairs)}, and not {pair}"
        if stored.model.card.user_code:
            yield f"{at}.model: a model with a `user_dir` can be measured only in its own study"
    present = study.experiments[experiment].models or []
    offered = set(study.pairs_of(experiment))
    pairs = offered & set(model.translated or offered)
    if not pairs:
        yield (
            f"{at}.pairs: none of this model's language pairs is in a group of "
            f"experiments.{experiment}. Add one of them to a group, or take the model out of that "
            "experiment's `models`"
        )
    if model.partner:
        partner = study.imported[model.partner]
        if model.partner not in present or partner.partner:
            yield (
                f"{at}.partner: the partner is this model's multilingual counterpart, so name a "
                f"model of experiments.{experiment} that has no partner itself"
            )
        if not pairs <= set(partner.pairs or offered):
            yield f"{at}.partner: {model.partner} does not translate all of this model's pairs"
        for rival in present[: present.index(name)]:
            other = study.imported[rival]
            if other.partner == model.partner and pairs & set(other.pairs or offered):
                yield (
                    f"{at}.partner: {rival} has the same partner for the same language pair. A "
                    "multilingual model is compared with one bilingual model for each pair, so "
                    "remove `partner` from one of the two"
                )
    if model.fairseq:
        yield from _missing(f"{at}.fairseq", model.fairseq.files.values())
        sources = [LanguagePair.of(pair).source for pair in pairs]
        is_told_its_target = model.fairseq.encoder_tag == "target" or model.fairseq.decoder_tag
        if len(set(sources)) < len(sources) and not is_told_its_target:
            yield (
                f"{at}.fairseq: nothing tells it which of {', '.join(sorted(pairs))} to translate. "
                "If the model was trained with target-language tags, set `encoder_tag: target` or "
                f"`decoder_tag: true` to match. Otherwise list what it translates in {at}.pairs"
            )


def _source_faults(study: Study) -> Faults:
    for name, corpus in study.corpora.items():
        for (pair, sources), split in product(corpus.pairs.items(), ("train", "dev", "test")):
            at = f"corpora.{name}.pairs.{pair}.{split}"
            yield from _part_faults(study, at, pair, getattr(sources, split))


def _part_faults(study: Study, at: str, pair: str, listed: list[Source]) -> Faults:
    for index, source in enumerate(listed):
        if source.enabled:
            yield from _missing(f"{at}.{index}", source.kind.inputs)
            yield from _missing(f"{at}.{index}.documents", filter(None, [source.documents_file]))
            if fault := source.kind.language_fault(study.languages_as_typed(pair)):
                yield f"{at}.{index}.{source.kind.name}: {fault}"
            if source.kind.is_monolingual != is_one_language(pair):
                yield (
                    f"{at}.{index}: `monolingual` is for one language, such as en, and every other "
                    "kind of source is for a language pair, such as en-de. This part is of the "
                    f"wrong kind for '{pair}'"
                )
            if source in listed[:index]:
                yield f"{at}.{index}: this part is listed twice"


def _missing(at: str, files: Iterable[File]) -> Faults:
    for file in files:
        path = Path(file.at)
        if not is_address(file.at) and not path.is_file():
            beside = [other.name for other in path.parent.glob("*") if other.is_file()]
            if alike := difflib.get_close_matches(path.name, beside, n=1):
                yield f"{at}: {unknown('file', path, [str(path.with_name(alike[0]))])}"
            else:
                yield f"{at}: there is no file '{path}'; paths are relative to {Path.cwd()}"


def _missing_model(at: str, location: str) -> Faults:
    if not is_hub_name(location) and not Path(location).is_dir():
        yield f"{at}: '{location}' is neither a folder nor a hub name such as google-t5/t5-small"


def _output_faults(study: Study) -> Faults:
    for name in (study.tables or {}).keys() & (study.figures or {}).keys():
        yield (
            f"figures.{name}: a table has this name too. Tables and figures are asked for by name "
            "on the command line, so rename one of the two"
        )
    for at, output in _outputs(study):
        for experiment in output.experiments or []:
            wanted = (output.dev or study.experiments[experiment].corpus, output.split)
            groups = set(study.groups_of(experiment)) & set(output.groups or study.groups)
            if not any(wanted in study.evaluation_sets(experiment, group) for group in groups):
                yield (
                    f"{at}: {experiment} is not evaluated on the {wanted[1]} set of {wanted[0]} "
                    "for these groups. Check that the corpus has this set, and check the "
                    "experiment's `groups` and `also_evaluate_on`"
                )
