"""Faults that lie between the sections of a config, or between it and the disk."""

import difflib
from collections.abc import Iterable, Iterator
from pathlib import Path

from isomt.errors import IsomtError, unknown
from isomt.study.config import Study
from isomt.study.corpora import File, Source
from isomt.study.filters import Encoder, Identifier
from isomt.study.languages import LanguagePair, canonical_language
from isomt.study.layout import is_hub_name
from isomt.study.outputs import Output
from isomt.study.section import is_address

Faults = Iterator[str]


def find_faults(study: Study) -> list[str]:
    """Each as `key.path: what is wrong`. Later checks rely on the names being known."""
    return list(_unknown_names(study)) or list(
        dict.fromkeys([*_experiment_faults(study), *_source_faults(study), *_output_faults(study)])
    )


def _lookup(path: str, kind: str, names: Iterable[str | None], valid: Iterable[str]) -> Faults:
    for name in names:
        if name is not None and name not in valid:
            yield f"{path}: {unknown(kind, name, valid)}"


def _outputs(study: Study) -> Iterator[tuple[str, Output]]:
    yield from ((f"tables.{name}", table) for name, table in (study.tables or {}).items())
    yield from ((f"figures.{name}", figure) for name, figure in (study.figures or {}).items())


def _unknown_names(study: Study) -> Faults:
    for name, corpus in study.corpora.items():
        yield from _lookup(f"corpora.{name}.filter", "filter", [corpus.filter], study.filters)
    for name, model in study.imported.items():
        others = study.imported.keys() - {name}
        yield from _lookup(f"imported.{name}.partner", "model", [model.partner], others)
        if name in ("bi", "multi"):
            yield f"imported.{name}: this name is kept for trained systems; choose another"
    for name, it in study.experiments.items():
        at = f"experiments.{name}"
        yield from _lookup(f"{at}.corpus", "corpus", [it.corpus], study.corpora)
        yield from _lookup(f"{at}.also_evaluate_on", "corpus", it.also_evaluate_on, study.corpora)
        yield from _lookup(f"{at}.recipe", "recipe", [it.recipe], study.recipes)
        yield from _lookup(f"{at}.models", "model", it.models or [], study.imported)
        yield from _lookup(f"{at}.groups", "group", it.groups or [], study.groups)
        yield from _lookup(f"{at}.even_validation", "group", it.even_validation, study.groups)
        trained = [key for key, other in study.experiments.items() if other.recipe and key != name]
        yield from _lookup(f"{at}.size_of", "experiment", [it.size_of], trained)
    for at, output in _outputs(study):
        experiments = output.experiments or []
        yield from _lookup(f"{at}.experiments", "experiment", experiments, study.experiments)
        yield from _lookup(f"{at}.groups", "group", output.groups or [], study.groups)
        yield from _lookup(f"{at}.dev", "corpus", [output.dev], study.corpora)


def _experiment_faults(study: Study) -> Faults:
    for name, experiment in study.experiments.items():
        at = f"experiments.{name}"
        for group in study.groups_of(name):
            pairs = study.groups[group]
            needs = [
                (corpus, "dev") for corpus in (experiment.corpus, *experiment.also_evaluate_on)
            ]
            for corpus, split in needs + [(experiment.corpus, "train")] * bool(experiment.recipe):
                for pair in pairs:
                    if not study.has_text(corpus, pair, split):
                        yield f"corpora.{corpus}.pairs.{pair}.{split}: {at} needs this text"
            for corpus, _ in needs:
                if len({study.has_text(corpus, pair, "test") for pair in pairs}) > 1:
                    yield f"corpora.{corpus}: give a test set for all of {', '.join(pairs)} or none"
            if experiment.recipe:
                yield from _training_faults(study, name, group)
        for model in experiment.models or []:
            yield from _imported_faults(study, name, model)


def _training_faults(study: Study, name: str, group: str) -> Faults:
    experiment, at = study.experiments[name], f"experiments.{name}"
    if len(study.groups[group]) < 2:
        yield f"groups.{group}: a multilingual model needs two pairs or more ({at} trains one)"
    if experiment.multiparallel and not study.pivot(group):
        yield f"{at}.multiparallel: the pairs of {group} share no language to join on"
    if experiment.size_of:
        if group not in study.groups_of(experiment.size_of):
            yield f"{at}.size_of: {experiment.size_of} does not have the group {group}"
        if study.experiments[experiment.size_of].size_of:
            yield f"{at}.size_of: {experiment.size_of} has a size_of too; name the origin instead"
    rules = study.filter_of(experiment.corpus)
    if rules is None:
        return
    at = f"filters.{study.corpora[experiment.corpus].filter}"
    models: dict[str, Identifier | Encoder | None]
    models = {"language_id": rules.language_id, "encoder": rules.encoder}
    for tag in (tag for pair in study.groups[group] for tag in LanguagePair.of(pair).languages):
        language = study.language(tag)
        if rules.max_foreign_letters is not None and not language.scripts:
            yield f"languages.{tag}.scripts: CLDR has no script for '{tag}'; list its scripts here"
        for key, model in models.items():
            if model and model.known_languages and language.code not in model.known_languages:
                yield (
                    f"{at}.{key}: this model does not know the language '{tag}'. Name a model "
                    f"that does, fit one on a list with '{tag}' ({key}: {{fit: ...}}), "
                    f"or switch the step off ({key}: null)"
                )
    for key, model in models.items():
        yield from _missing(f"{at}.{key}", model.inputs if model else [])
    if rules.encoder and rules.encoder.sentence_transformer:
        yield from _missing_model(f"{at}.encoder", rules.encoder.sentence_transformer)


def _imported_faults(study: Study, experiment: str, name: str) -> Faults:
    model, at = study.imported[name], f"imported.{name}"
    present = study.experiments[experiment].models or []
    offered = {pair for group in study.groups_of(experiment) for pair in study.groups[group]}
    pairs = offered & set(model.pairs or offered)
    if not pairs:
        yield f"{at}.pairs: none is in a group of experiments.{experiment}"
    if model.partner:
        partner = study.imported[model.partner]
        if model.partner not in present or partner.partner:
            yield f"{at}.partner: name a model of experiments.{experiment} that has no partner"
        if not pairs <= set(partner.pairs or offered):
            yield f"{at}.partner: {model.partner} does not translate all of this model's pairs"
        for rival in present[: present.index(name)]:
            other = study.imported[rival]
            if other.partner == model.partner and pairs & set(other.pairs or offered):
                yield f"{at}.partner: {rival} is that model's partner for the same pair already"
    if model.huggingface:
        yield from _missing_model(f"{at}.huggingface", model.huggingface)
    if model.fairseq:
        yield from _missing(f"{at}.fairseq", model.fairseq.files.values())
        sources = [LanguagePair.of(pair).source for pair in pairs]
        is_told_its_target = model.fairseq.encoder_tag == "target" or model.fairseq.decoder_tag
        if len(set(sources)) < len(sources) and not is_told_its_target:
            yield (
                f"{at}.fairseq: nothing tells it which of {', '.join(sorted(pairs))} to translate. "
                "Set `encoder_tag: target` or `decoder_tag: true` as in training, or its `pairs`"
            )


def _source_faults(study: Study) -> Faults:
    for name, corpus in study.corpora.items():
        for pair, sources in corpus.pairs.items():
            for split in ("train", "dev", "test"):
                listed: list[Source] = getattr(sources, split)
                for index, source in enumerate(listed):
                    if source.enabled:
                        at = f"corpora.{name}.pairs.{pair}.{split}.{index}"
                        yield from _missing(at, source.inputs)
                        yield from _wrong_languages(at, source, LanguagePair.of(pair))
                        if source in listed[:index]:
                            yield f"{at}: this part is listed twice"


def _wrong_languages(at: str, source: Source, pair: LanguagePair) -> Faults:
    if source.ted and "en" not in pair.languages:
        yield f"{at}.ted: Multitarget TED has pairs with English only"
    if source.mtdata:
        try:
            found = {canonical_language(tag.split("_")[0]) for tag in source.mtdata.split("-")[3:]}
        except IsomtError:
            found = set()
        if found != {tag.split("_")[0] for tag in pair.languages}:
            yield f"{at}.mtdata: {source.mtdata} is not a dataset of {pair}"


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
        yield f"figures.{name}: a table has this name too, and each name is a target"
    for at, output in _outputs(study):
        for experiment in output.experiments or []:
            wanted = (output.dev or study.experiments[experiment].corpus, output.split)
            groups = [g for g in study.groups_of(experiment) if g in (output.groups or [g])]
            if not any(wanted in study.evaluation_sets(experiment, group) for group in groups):
                yield (
                    f"{at}: {experiment} is not evaluated on the {wanted[1]} set of {wanted[0]} "
                    "for these groups; see its also_evaluate_on and groups, and the corpus"
                )
