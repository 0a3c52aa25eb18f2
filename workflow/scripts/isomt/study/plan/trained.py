"""The models that are trained here: each one's data and recipe, and what must come before it."""

from dataclasses import dataclass, replace

from isomt.specs import Direction
from isomt.storage.columns import SystemLabels
from isomt.study.config.recipes import Recipe
from isomt.study.config.study import Study
from isomt.study.plan.datasets import Dataset, PlannedVocabulary
from isomt.study.plan.model import SECOND_TAG, Model
from isomt.study.variants import MAIN_VARIANT, target_tags
from isomt.translation.model_files import ModelCard
from isomt.translation.training.settings import Training


def _with_period_spelt_out(training: Training) -> Training:
    """fairseq takes a cosine's period from `max_updates`, which some controls take away."""
    if training.options.get("lr_scheduler") != "cosine" or not training.max_updates:
        return training
    period = training.max_updates - training.warmup_updates
    return replace(training, options={"lr_period_updates": period, **training.options})


@dataclass(frozen=True)
class TrainedModel(Model):
    seed: int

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
        return self.variant.tagging or ("tagged" if self.system == "multi" else "untagged")

    @property
    def binaries(self) -> list[str]:
        pattern = self.layout.binaries
        return [
            self.vocabulary.path(pattern, tagging=self.tagging, pair=pair) for pair in self.pairs
        ]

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
        return replace(training, **self.variant.training)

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
    def recipe_check(self) -> str:
        return self.layout.recipe_check.format(recipe=self.recipe_name)

    @property
    def checks_before_training(self) -> list[str]:
        of_vocabulary = self.check_before_use(self.settings.corpus, "dev")
        return [self.recipe_check, self.dataset.sides_check, of_vocabulary]

    def gpus(self, most: int) -> int:
        """As many as share an update's batches evenly, so that its tokens stay the recipe's."""
        batches = self.training.batches_an_update
        return max(count for count in range(1, most + 1) if batches % count == 0)

    # Its use.

    @property
    def card(self) -> ModelCard:
        """It has no name, so that equal models have equal jobs."""
        roles = ["checkpoint", "sentencepiece", "dictionary"]
        return ModelCard("a trained model", "fairseq", roles, user_code=self.recipe.user_code)

    @property
    def files(self) -> list[str]:
        checkpoint = self.layout.checkpoint.format(model=self.id)
        dictionary = self.vocabulary.path(self.layout.dictionary)
        return [checkpoint, self.vocabulary.sentencepiece, dictionary]

    def direction(self, name: str) -> Direction:
        pair = name.removesuffix(SECOND_TAG)
        tags = target_tags(pair, self.tagging)
        return Direction(pair, source_tag=tags[0 if name == pair else 1] if tags else None)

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
        return self.data_file(self.layout.vocabulary_check, dev=dev, split=split)


def trained_models(study: Study, experiment: str) -> list[TrainedModel]:
    models = []
    for group in study.groups_of(experiment):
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
