"""The models that a config implies, and the evaluations of each."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property

from isomt.metrics import SystemLabels
from isomt.specs import Direction, Json, ModelCard, Training, Validation
from isomt.study.config import Study
from isomt.study.corpus_plan import model_folder, on_disk
from isomt.study.data_plan import target_tags
from isomt.study.imported import Imported
from isomt.study.languages import LanguagePair, english_name, long_code
from isomt.study.layout import Layout, fill
from isomt.study.recipes import Recipe

SECOND_TAG = ".second-tag"


@dataclass(frozen=True)
class Model:
    experiment: str
    group: str
    system: str  # bi, multi or an imported model's name
    pairs: tuple[str, ...]
    seed: int | None = None  # None for an imported model
    variant: str = "main"
    vocabulary: str = ""
    tagging: str = "untagged"

    @property
    def trained(self) -> bool:
        return self.seed is not None

    @property
    def id(self) -> str:
        system = f"bi.{self.pairs[0]}" if self.system == "bi" else self.system
        seed = f"seed{self.seed}" if self.trained else "imported"
        return f"{self.experiment}/{self.group}/{self.variant}/{system}/{seed}"

    @property
    def labels(self) -> SystemLabels:
        return {
            "experiment": self.experiment,
            "variant": self.variant,
            "group": self.group,
            "system": self.system,
            "seed": "" if self.seed is None else self.seed,
        }

    @property
    def feature_names(self) -> list[str]:
        second = [self.pairs[0] + SECOND_TAG] if self.tagging == "two-tags" else []
        return [*self.pairs, *second]


def _controls(control: str, multi: Model, bis: list[Model]) -> list[Model]:
    """Each control moves `bi` one step toward `multi`; `untrained` needs both systems."""
    changes: dict[str, dict[str, str]] = {
        "multi_vocabulary": {"vocabulary": "multi"},
        "tagged": {"tagging": "tagged"},
        "two_tags": {"tagging": "two-tags"},
    }
    models = [multi, *bis] if control == "untrained" else bis
    return [replace(it, variant=control, **changes.get(control, {})) for it in models]  # type: ignore[arg-type]


def training_of(
    recipe: Recipe, seed: int, tokenizers: dict[str, str], temperature: float = 1.0
) -> Training:
    schedule = recipe.validation
    every_epochs = schedule.every_epochs or (None if schedule.every_updates else 1)
    own = {"select_by", "vocabulary", "validation", "update_tokens"}
    return Training(
        **recipe.model_dump(exclude=own),
        update_tokens=recipe.update_tokens or recipe.batch_tokens,
        validation=Validation(every_epochs, schedule.every_updates, schedule.beam),
        temperature=temperature,
        seed=seed,
        tokenizers=tokenizers,
    )


class ModelPlan:
    def __init__(self, study: Study, layout: Layout) -> None:
        self.study, self.layout = study, layout

    def __getitem__(self, model_id: str) -> Model:
        return self.models[model_id]

    @cached_property
    def models(self) -> dict[str, Model]:
        study = self.study
        return {
            model.id: model
            for experiment in study.experiments
            for group in study.groups_of(experiment)
            for model in (*self._trained(experiment, group), *self._imported(experiment, group))
        }

    @property
    def trained(self) -> list[Model]:
        return [model for model in self.models.values() if model.trained]

    def _trained(self, experiment: str, group: str) -> list[Model]:
        settings, pairs = self.study.experiments[experiment], self.study.groups[group]
        models: list[Model] = []
        for seed in self.study.seeds_of(experiment) if settings.recipe else []:
            multi = Model(experiment, group, "multi", tuple(pairs), seed, "main", "multi", "tagged")
            bis = [Model(experiment, group, "bi", (p,), seed, "main", f"bi.{p}") for p in pairs]
            models += [multi, *bis]
            models += [model for it in settings.controls for model in _controls(it, multi, bis)]
        return models

    def _imported(self, experiment: str, group: str) -> list[Model]:
        models = []
        for name in self.study.experiments[experiment].models or []:
            offered = self.study.groups[group]
            pairs = tuple(p for p in offered if p in (self.study.imported[name].pairs or offered))
            models += [Model(experiment, group, name, pairs)] if pairs else []
        return models

    def multi_of(self, model: Model) -> Model | None:
        """The multilingual model that a bilingual one is compared with."""
        if model.system == "bi":
            variant = "untrained" if model.variant == "untrained" else "main"
            return self[replace(model, system="multi", variant=variant).id]
        partner = None if model.trained else self.study.imported[model.system].partner
        return self[replace(model, system=partner).id] if partner else None

    def _data_file(self, pattern: str, model: Model, **values: str) -> str:
        names = {"experiment": model.experiment, "group": model.group}
        return fill(pattern, names, vocabulary=model.vocabulary, tagging=model.tagging, **values)

    def binaries(self, model: Model) -> list[str]:
        return [self._data_file(self.layout.binaries, model, pair=pair) for pair in model.pairs]

    def sentencepiece(self, model: Model) -> str:
        return self._data_file(self.layout.sentencepiece, model)

    @property
    def recipe_checks(self) -> list[str]:
        recipes = {it.recipe for it in self.study.experiments.values() if it.recipe}
        return [fill(self.layout.recipe_check, recipe=recipe) for recipe in sorted(recipes)]

    def checks_before_training(self, model: Model) -> list[str]:
        experiment = self.study.experiments[model.experiment]
        return [
            fill(self.layout.recipe_check, recipe=experiment.recipe),
            self._data_file(
                self.layout.vocabulary_check, model, dev=experiment.corpus, split="dev"
            ),
        ]

    def training(self, model: Model) -> Training:
        recipe = self.study.recipe_of(model.experiment)
        settings = self.study.experiments[model.experiment]
        temperature = settings.temperature if model.system == "multi" else 1.0
        tokenizers = {pair: self.study.default_bleu_tokenizer(pair) for pair in model.pairs}
        training = training_of(recipe, model.seed or 0, tokenizers, temperature)
        if model.variant == "untrained":
            return replace(training, max_epochs=None, max_updates=0)
        return training

    def match(self, model: Model) -> str | None:
        """What a control must equal in the finished multi model, where the recipe does not."""
        recipe = self.study.recipe_of(model.experiment)
        temperature = self.study.experiments[model.experiment].temperature
        if model.variant == "equal_updates" and recipe.max_epochs:
            return "updates"
        if model.variant == "equal_text" and (recipe.max_updates or temperature != 1):
            return "text"
        return None

    def trained_first(self, model: Model) -> list[str]:
        """The record of the model that it is matched to, or would wait for on an idle GPU."""
        if self.match(model):
            other = self.multi_of(model)
        elif model.variant in ("equal_updates", "equal_text"):
            other = replace(model, variant="main")
        else:
            other = self._twin_in_earlier_group(model)
        return [fill(self.layout.model_record, model=other.id)] if other else []

    def _twin_in_earlier_group(self, model: Model) -> Model | None:
        """Where its group does not decide its rows, a pair's bilingual model is one in all."""
        it = self.study.experiments[model.experiment]
        own_rows = not (it.multiparallel or it.size_of) and (it.max_pairs or not it.balance)
        if not own_rows or model.vocabulary == "multi":
            return None
        groups = self.study.groups_of(model.experiment)
        first = next(group for group in groups if model.pairs[0] in self.study.groups[group])
        return replace(model, group=first) if first != model.group else None

    def gpus(self, model: Model, most: int) -> int:
        """As many as share an update's batches evenly, so that its tokens stay the recipe's."""
        batches = self.study.recipe_of(model.experiment).batches_an_update
        return max(count for count in range(1, most + 1) if batches % count == 0)

    def lineage(self, model: Model) -> Json:
        """The settings behind a model, kept with it for `isomt check` to compare."""
        study, experiment = self.study, self.study.experiments[model.experiment]
        recipe = study.recipe_of(model.experiment)
        sizes = {"bi", "multi"} - {model.vocabulary.split(".")[0]}
        data = {"sampling_seed": study.sampling_seed, **self._data(model.experiment, model.group)}
        if experiment.size_of:
            data["size_of"] = self._data(experiment.size_of, model.group)
        return {
            "recipe": {
                **asdict(self.training(model)),
                "vocabulary": recipe.vocabulary.model_dump(exclude=sizes),
                "pairs": list(model.pairs),
                "validation_sentences": recipe.validation.max_sentences,
            },
            "data": {**data, "even_validation": model.group in experiment.even_validation},
        }

    def _data(self, name: str, group: str) -> Json:
        study, experiment = self.study, self.study.experiments[name]
        corpus, rules = study.corpora[experiment.corpus], study.filter_of(experiment.corpus)
        texts = {
            pair: corpus.pairs[study.stored_pair(experiment.corpus, pair)].model_dump(
                exclude={"test"}, exclude_defaults=True
            )
            for pair in study.groups[group]
        }
        return {
            **experiment.model_dump(include={"multiparallel", "balance", "max_pairs"}),
            "filter": rules.model_dump(exclude={"max_rejected"}) if rules else None,
            "scripts": {
                tag: study.language(tag).scripts
                for pair in (texts if rules else [])
                for tag in LanguagePair.of(pair).languages
            },
            "pairs": texts,
        }

    def evaluation_sets(self, model: Model) -> list[tuple[str, str]]:
        return self.study.evaluation_sets(model.experiment, model.group)

    def env(self, model: Model) -> str:
        return "transformers" if self.card(model).kind == "huggingface" else "fairseq"

    def card(self, model: Model) -> ModelCard:
        if model.trained:
            return ModelCard(model.id, "fairseq", ["checkpoint", "sentencepiece", "dictionary"])
        files = self.study.imported[model.system].fairseq
        if files is None:
            return ModelCard(model.system, "huggingface", ["folder"])
        tags = [files.tag(language) for language in files.languages]
        return ModelCard(model.system, "fairseq", list(files.files), files.extra_symbols, tags)

    def files(self, model: Model) -> list[str]:
        """In the order of its card."""
        if model.trained:
            vocabulary = (self.layout.sentencepiece, self.layout.dictionary)
            checkpoint = fill(self.layout.checkpoint, model=model.id)
            return [checkpoint, *(self._data_file(pattern, model) for pattern in vocabulary)]
        imported = self.study.imported[model.system]
        if imported.fairseq:
            return [on_disk(file) for file in imported.fairseq.files.values()]
        return [model_folder(str(imported.huggingface))]

    def check_before_use(self, model: Model, dev: str, split: str) -> str:
        if model.trained:
            return self._data_file(self.layout.vocabulary_check, model, dev=dev, split=split)
        return fill(self.layout.plausibility, model=model.id, dev=dev, split=split)

    def direction(self, model: Model, name: str) -> Direction:
        pair = name.removesuffix(SECOND_TAG)
        if not model.trained:
            return _imported_direction(self.study.imported[model.system], LanguagePair.of(pair))
        tags = target_tags(pair, model.tagging)
        return Direction(pair, source_tag=tags[int(name != pair)] if tags else None)

    def directions(self, model: Model) -> list[Direction]:
        return [self.direction(model, pair) for pair in model.pairs]

    def labels(self, model: Model, dev: str, split: str) -> SystemLabels:
        return {**model.labels, "dev": dev, "split": split}

    def tokenizers(self, model: Model) -> dict[str, str]:
        return {pair: self.study.bleu_tokenizer(pair) for pair in model.pairs}

    def baselines(self, model: Model, dev: str, split: str) -> list[str]:
        """The multilingual model's translations of a bilingual model's pairs."""
        multi, pattern = self.multi_of(model), self.layout.translations
        return [
            fill(pattern, model=multi.id, dev=dev, split=split, pair=p)
            for p in model.pairs
            if multi
        ]

    def matched_sets(self, model: Model, dev: str, split: str) -> list[str]:
        """The records of the experiment's evaluation sets, whose smallest is the matched size."""
        study, pattern = self.study, self.layout.evaluation_record
        groups = study.groups_of(model.experiment)
        pairs = {pair for group in groups for pair in study.groups[group]}
        present = sorted(pair for pair in pairs if study.has_text(dev, pair, split))
        return [fill(pattern, corpus=dev, pair=pair, split=split) for pair in present]


def _imported_direction(model: Imported, pair: LanguagePair) -> Direction:
    own = [model.language_names.get(tag) for tag in pair.languages]
    if model.fairseq:
        source, target = (
            model.fairseq.tag(name or tag) for name, tag in zip(own, pair.languages, strict=True)
        )
        before_source = {"source": source, "target": target}.get(model.fairseq.encoder_tag or "")
        return Direction(str(pair), before_source, target if model.fairseq.decoder_tag else None)
    # The model's family decides which of these spellings it takes.
    source_names, target_names = (
        [name] if name else [english_name(tag), tag, tag.split("_")[0], *long_code(tag)]
        for name, tag in zip(own, pair.languages, strict=True)
    )
    return Direction(str(pair), None, None, model.prompt, source_names, target_names)
