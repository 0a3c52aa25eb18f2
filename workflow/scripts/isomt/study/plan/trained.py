"""The models that are trained here: each one's data and recipe, and what must come before it."""

from dataclasses import dataclass, replace
from typing import ClassVar

from isomt.specs import Direction
from isomt.storage.columns import SystemLabels
from isomt.study.config.recipes import Recipe
from isomt.study.config.site import Site
from isomt.study.config.study import Study
from isomt.study.plan.datasets import Dataset, PlannedVocabulary
from isomt.study.plan.imported import StartingModel
from isomt.study.plan.model import Model
from isomt.study.plan.tokenizing import ByOurVocabulary, ByTheStart, Tokenizing
from isomt.study.variants import MAIN_VARIANT, target_tags
from isomt.translation.model_files import ModelCard
from isomt.translation.training.settings import Start, Training


def _with_period_spelt_out(training: Training) -> Training:
    """fairseq takes a cosine's period from `max_updates`, which some controls take away."""
    if training.options.get("lr_scheduler") != "cosine" or not training.max_updates:
        return training
    period = training.max_updates - training.warmup_updates
    return replace(training, options={"lr_period_updates": period, **training.options})


@dataclass(frozen=True)
class TrainedModel(Model):
    seed: int
    is_trained: ClassVar[bool] = True

    @property
    def _vocabulary_name(self) -> str:
        return f"bi.{self.pairs[0]}" if self.system == "bi" else "multi"

    @property
    def id(self) -> str:
        system = self._vocabulary_name
        return f"{self.experiment}/{self.group}/{self.variant.name}/{system}/seed{self.seed}"

    @property
    def labels(self) -> SystemLabels:
        return {**super().labels, "seed": self.seed}

    @property
    def record(self) -> str:
        return self.layout.model_record.format(model=self.id)

    # Its data.

    @property
    def dataset(self) -> Dataset:
        return Dataset.of(self.study, self.experiment, self.group, self.seed, self.variant)

    @property
    def vocabulary(self) -> PlannedVocabulary:
        return self.dataset.vocabulary(
            "multi" if self.variant.multi_vocabulary else self._vocabulary_name
        )

    @property
    def tagging(self) -> str:
        """A model that starts from a tagged one keeps the tag, even if it has only one target."""
        is_tagged = self.system == "multi" or self.dataset.starts_tagged
        return self.variant.tagging or ("tagged" if is_tagged else "untagged")

    @property
    def start(self) -> StartingModel | None:
        if not self.recipe.init_from:
            return None
        return StartingModel.of(self.study, self.experiment, self.group, self.variant)

    @property
    def start_files(self) -> list[str]:
        return self.start.files if self.start else []

    @property
    def tokenizing(self) -> Tokenizing:
        if self.start and self.recipe.fine_tunes_a_hub_model:
            return ByTheStart(self.dataset, self.pairs, self.start)
        return ByOurVocabulary(self.dataset, self.pairs, self.vocabulary, self.tagging)

    @property
    def binaries(self) -> list[str]:
        return self.tokenizing.training_data

    # Its training.

    @property
    def recipe(self) -> Recipe:
        return self.study.recipe_of(self.experiment, self.variant)

    @property
    def training(self) -> Training:
        temperature = self.settings.temperature if self.system == "multi" else 1.0
        tokenizers = {pair: self.study.default_bleu_tokenizer(pair) for pair in self.pairs}
        training = self.recipe.training(self.seed, tokenizers, temperature)
        # What has no effect on this model is left at its default, and so does not rename it.
        if self.tagging == "untagged":
            training = replace(training, tag="source")
        if len(training.target_languages) == 1:
            training = replace(training, language_layers=[])
        if self.variant.ciphered:
            training = replace(training, cipher_tag=target_tags(self.pairs[0], self.tagging)[1])
        if self.match == "text" or "max_updates" in self.variant.training:
            training = _with_period_spelt_out(training)
        return replace(training, start=self._start_settings, **self.variant.training)

    @property
    def _start_settings(self) -> Start | None:
        if not self.start:
            return None
        if (card := self.start.card).kind == "fairseq":
            return Start(card.kind)
        rank = self.recipe.lora.rank if self.recipe.lora else None
        return Start(card.kind, card.dtype, card.chat, self.directions, rank)

    @property
    def match(self) -> str | None:
        """What it must equal in the finished multi model, where the recipe does not see to that."""
        recipe = self.recipe
        may_differ = {
            "updates": recipe.patience or recipe.max_epochs,
            "text": recipe.patience or recipe.max_updates or self.settings.temperature != 1,
        }
        return self.variant.equal if self.variant.equal and may_differ[self.variant.equal] else None

    @property
    def recipe_name(self) -> str:
        varied = f"{self.experiment}.{self.variant.name}"
        return varied if self.variant.recipe else str(self.settings.recipe)

    @property
    def recipe_setting(self) -> str:
        variant = self.variant if self.variant.recipe else MAIN_VARIANT
        return self.study.recipe_setting(self.experiment, variant)

    @property
    def recipe_checks(self) -> list[str]:
        """By fairseq. The config has checked all that a hub model takes."""
        is_fairseqs = not self.recipe.fine_tunes_a_hub_model
        return [self.layout.recipe_check.format(recipe=self.recipe_name)] * is_fairseqs

    @property
    def checks_before_training(self) -> list[str]:
        of_vocabulary = self.check_before_use(self.settings.corpus, "dev")
        return [*self.recipe_checks, self.dataset.sides_check, of_vocabulary]

    def processes(self, site: Site) -> int:
        """On GPUs, as many as share an update's batches evenly, so that none of them waits."""
        most, batches = site.most_processes(self.study.device), self.training.batches_an_update
        if self.training.splits_batches_on(self.study.device):
            return most
        return max(count for count in range(1, most + 1) if batches % count == 0)

    # Its use.

    @property
    def card(self) -> ModelCard:
        """It has no name, so that equal models have equal jobs."""
        return replace(self.tokenizing.card, user_code=self.recipe.user_code)

    @property
    def files(self) -> list[str]:
        return [self.layout.checkpoint.format(model=self.id), *self.tokenizing.files]

    def direction(self, name: str) -> Direction:
        return self.tokenizing.direction(name)

    @property
    def partner(self) -> "TrainedModel | None":
        if self.system == "multi" or len(self.dataset.pairs) == 1:
            return None
        pairs = tuple(self.dataset.pairs)
        return replace(self, system="multi", variant=self.variant.of("multi"), pairs=pairs)

    @property
    def next_seed(self) -> "TrainedModel | None":
        seeds = self.study.seeds_of(self.experiment)
        following = seeds[(seeds.index(self.seed) + 1) % len(seeds)]
        return replace(self, seed=following) if following != self.seed else None

    def data_file(self, pattern: str, **values: object) -> str:
        return self.dataset.path(pattern, **values)

    def check_before_use(self, dev: str, split: str) -> str:
        return self.tokenizing.check(dev, split)

    def vocabulary_audit(self, dev: str, split: str) -> str | None:
        return None if self.recipe.fine_tunes_a_hub_model else self.check_before_use(dev, split)


def trained_models(study: Study, experiment: str) -> list[TrainedModel]:
    models = []
    for group in study.groups_of(experiment) if study.experiments[experiment].recipe else []:
        pairs = study.groups[group]
        systems = [("multi", tuple(pairs))] if len(pairs) > 1 else []
        systems += [("bi", (pair,)) for pair in pairs]
        for seed in study.seeds_of(experiment):
            for variant in study.experiments[experiment].all_variants:
                models += [
                    TrainedModel(study, experiment, group, system, variant, trained_pairs, seed)
                    for system, trained_pairs in systems
                    if system in variant.systems
                ]
    return models
