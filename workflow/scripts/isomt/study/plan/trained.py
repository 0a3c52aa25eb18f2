"""The models that are trained here: each one's data and recipe, and what must come before it."""

from dataclasses import dataclass, replace

from isomt.specs import Direction, ModelCard, Training
from isomt.storage.columns import SystemLabels
from isomt.study.config.study import Study
from isomt.study.plan.datasets import Dataset, Vocabulary
from isomt.study.plan.model import SECOND_TAG, Model
from isomt.study.variants import MAIN_VARIANT, target_tags


@dataclass(frozen=True)
class TrainedModel(Model):
    seed: int

    @property
    def _own_vocabulary(self) -> str:
        return f"bi.{self.pairs[0]}" if self.system == "bi" else "multi"

    @property
    def id(self) -> str:
        system = self._own_vocabulary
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
        return Dataset(self.study, self.experiment, self.group)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.dataset.vocabulary(
            "multi" if self.variant.multi_vocabulary else self._own_vocabulary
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
    def training(self) -> Training:
        temperature = self.settings.temperature if self.system == "multi" else 1.0
        tokenizers = {pair: self.study.default_bleu_tokenizer(pair) for pair in self.pairs}
        main = self.dataset.recipe.training(self.seed, tokenizers, temperature)
        return replace(main, **self.variant.training)

    @property
    def match(self) -> str | None:
        """What it must equal in the finished multi model, where the recipe does not see to that."""
        recipe = self.dataset.recipe
        may_differ = {
            "updates": recipe.max_epochs,
            "text": recipe.max_updates or self.settings.temperature != 1,
        }
        return self.variant.equal if self.variant.equal and may_differ[self.variant.equal] else None

    @property
    def trained_first(self) -> str | None:
        """The record of the model that it is matched to, or would wait for on an idle GPU."""
        if self.match:
            other = self.baseline
        elif self.variant.equal:
            other = replace(self, variant=MAIN_VARIANT)
        else:
            other = self._twin_in_earlier_group()
        return other.record if other else None

    def _twin_in_earlier_group(self) -> "TrainedModel | None":
        """Where its group does not decide its rows, a pair's bilingual model is one in all."""
        settings = self.settings
        group_decides_rows = (
            settings.multiparallel
            or settings.size_of
            or (settings.balance and not settings.max_pairs)
        )
        if group_decides_rows or self.vocabulary.system == "multi":
            return None
        groups = self.study.groups_of(self.experiment)
        first = next(group for group in groups if self.pairs[0] in self.study.groups[group])
        return replace(self, group=first) if first != self.group else None

    @property
    def recipe_check(self) -> str:
        return self.layout.recipe_check.format(recipe=self.settings.recipe)

    @property
    def checks_before_training(self) -> list[str]:
        return [self.recipe_check, self.check_before_use(self.settings.corpus, "dev")]

    def gpus(self, most: int) -> int:
        """As many as share an update's batches evenly, so that its tokens stay the recipe's."""
        batches = self.training.batches_an_update
        return max(count for count in range(1, most + 1) if batches % count == 0)

    # Its use.

    @property
    def card(self) -> ModelCard:
        return ModelCard(self.id, "fairseq", ["checkpoint", "sentencepiece", "dictionary"])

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
    def baseline(self) -> "TrainedModel | None":
        if self.system == "multi":
            return None
        pairs = tuple(self.dataset.pairs)
        return replace(self, system="multi", variant=self.variant.of("multi"), pairs=pairs)

    def check_before_use(self, dev: str, split: str) -> str:
        return self.dataset.path(self.layout.vocabulary_check, dev=dev, split=split)


def trained_models(study: Study, experiment: str) -> list[TrainedModel]:
    models = []
    for group in study.groups_of(experiment):
        pairs = study.groups[group]
        systems = [("multi", tuple(pairs)), *(("bi", (pair,)) for pair in pairs)]
        for seed in study.seeds_of(experiment):
            for variant in study.experiments[experiment].all_variants:
                models += [
                    TrainedModel(study, experiment, group, system, variant, own_pairs, seed)
                    for system, own_pairs in systems
                    if system in variant.systems
                ]
    return models
