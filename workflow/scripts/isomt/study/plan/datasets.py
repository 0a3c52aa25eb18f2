"""Which rows and vocabularies a group's models train on."""

from dataclasses import dataclass

from isomt.languages import LanguagePair, english_name
from isomt.specs import Sampling, VocabularySpec, WantedVocabulary
from isomt.study.config.experiments import Experiment
from isomt.study.config.recipes import Recipe
from isomt.study.config.study import Study
from isomt.study.plan.parts import Text
from isomt.study.plan.planned import Planned
from isomt.study.variants import MAIN_VARIANT, Variant, target_tags

_MORE_THAN_ANY_SCRIPT = 12_000


@dataclass(frozen=True)
class Dataset(Planned):
    """One group's data in one experiment. All models share it, but for variants that change it."""

    experiment: str
    group: str
    variant: Variant = MAIN_VARIANT

    @classmethod
    def of(cls, study: Study, experiment: str, group: str, variant: Variant) -> "Dataset":
        main, own = cls(study, experiment, group), cls(study, experiment, group, variant)
        return own if variant.declared_at and own._shaped_by != main._shaped_by else main

    @classmethod
    def named(cls, study: Study, name: str, group: str) -> "Dataset":
        experiment, _, variant = name.partition(".")
        variants = {own.name: own for own in study.experiments[experiment].all_variants}
        return cls(study, experiment, group, variants[variant or MAIN_VARIANT.name])

    def path(self, pattern: str, **values: object) -> str:
        suffix = f".{self.variant.name}" if self.variant.declared_at else ""
        return pattern.format(experiment=self.experiment + suffix, group=self.group, **values)

    @property
    def settings(self) -> Experiment:
        main, size = self.study.experiments[self.experiment], self.variant.max_pairs
        return main.model_copy(update={"max_pairs": size, "size_of": None}) if size else main

    @property
    def recipe(self) -> Recipe:
        return self.study.recipe_of(self.experiment, self.variant)

    @property
    def rows_chosen_by(self) -> tuple[object, ...]:
        """What a variant can change of the training and validation sentences."""
        return self.settings.max_pairs, self.settings.size_of, self.recipe.validation.max_sentences

    @property
    def _shaped_by(self) -> tuple[object, ...]:
        return *self.rows_chosen_by, self.recipe.vocabulary, self.recipe.max_positions

    @property
    def pairs(self) -> list[str]:
        return self.study.groups[self.group]

    @property
    def _stored_pairs(self) -> list[str]:
        return [self.study.stored_pair(self.settings.corpus, pair) for pair in self.pairs]

    def corpus_files(self, pattern: str) -> list[str]:
        """One file of the filtered corpus for each pair."""
        corpus = self.settings.corpus
        return [pattern.format(corpus=corpus, pair=pair) for pair in self._stored_pairs]

    @property
    def training_sets(self) -> list[str]:
        return [self.path(self.layout.training_set, pair=pair) for pair in self.pairs]

    def size_record(self, pair: str) -> str | None:
        """That of the experiment whose size it takes."""
        if not self.settings.size_of:
            return None
        sized_by = Dataset(self.study, self.settings.size_of, self.group)
        return sized_by.path(self.layout.training_record, pair=pair)

    def sampling(self, pair: str) -> Sampling:
        settings = self.settings
        return Sampling(
            pairs=self.pairs,
            pair=pair,
            reversed=[
                own != stored for own, stored in zip(self.pairs, self._stored_pairs, strict=True)
            ],
            balance=settings.balance,
            pivot=self.study.pivot(self.group) if settings.multiparallel else None,
            max_pairs=settings.max_pairs,
            seed=self.study.sampling_seed,
            may_fall_short=bool(self.study.rehearsal),
        )

    def evaluation_sets(self, corpus: str, split: str) -> list[str]:
        return self.layout.evaluation_sets(corpus, self.pairs, split)

    def dev_set(self, pair: str) -> str:
        return self.layout.evaluation_set.format(
            corpus=self.settings.corpus, pair=pair, split="dev"
        )

    @property
    def validation_peers(self) -> list[str]:
        """The dev sets to whose smallest size a pair's validation set is cut."""
        is_even = self.group in self.settings.even_validation
        return [self.dev_set(pair) for pair in self.pairs] if is_even else []

    def vocabulary(self, name: str) -> "Vocabulary":
        return Vocabulary(self.study, self, name)

    @property
    def bi_vocabularies(self) -> list["Vocabulary"]:
        return [self.vocabulary(f"bi.{pair}") for pair in self.pairs]

    @property
    def small_vocabularies(self) -> list["Vocabulary"]:
        """Those that a script's characters alone might fill."""
        vocabularies = [*self.bi_vocabularies, self.vocabulary("multi")]
        return [own for own in vocabularies if own.spec.size < _MORE_THAN_ANY_SCRIPT]

    @property
    def raw_texts(self) -> dict[str, Text]:
        corpus, stored = self.settings.corpus, zip(self.pairs, self._stored_pairs, strict=True)
        return {pair: Text(self.study, corpus, own, "train") for pair, own in stored}

    @property
    def most_pairs(self) -> int | None:
        sized_by = self.settings.size_of
        return (self.study.experiments[sized_by] if sized_by else self.settings).max_pairs


@dataclass(frozen=True)
class Vocabulary(Planned):
    dataset: Dataset
    name: str  # like its system: multi, or bi.en-ru

    def path(self, pattern: str, **values: object) -> str:
        return self.dataset.path(pattern, vocabulary=self.name, **values)

    @property
    def system(self) -> str:
        return self.name.split(".")[0]

    @property
    def pairs(self) -> list[str]:
        return self.dataset.pairs if self.system == "multi" else [self.name.removeprefix("bi.")]

    @property
    def texts(self) -> list[str]:
        return [self.path(self.layout.training_set, pair=pair) for pair in self.pairs]

    @property
    def sentencepiece(self) -> str:
        return self.path(self.layout.sentencepiece)

    @property
    def size_setting(self) -> str:
        variant = self.dataset.variant
        set_by = variant if "vocabulary" in variant.recipe else MAIN_VARIANT
        recipe = self.study.recipe_setting(self.dataset.experiment, set_by)
        return f"{recipe}.vocabulary.{self.system}"

    @property
    def named_in_faults(self) -> str:
        """Its setting, and whose it is."""
        names = dict.fromkeys(
            english_name(tag) for pair in self.pairs for tag in LanguagePair.of(pair).languages
        )
        return f"{self.size_setting}, for {', '.join(self.pairs)} ({', '.join(names)}),"

    @property
    def wanted(self) -> WantedVocabulary:
        return WantedVocabulary(self.spec, self.pairs, self.named_in_faults, self.sentencepiece)

    @property
    def spec(self) -> VocabularySpec:
        settings = self.dataset.recipe.vocabulary
        # A bi vocabulary reserves tags too, so that a control can add one and change nothing else.
        tagging = "tagged" if self.system == "multi" else "two-tags"
        return VocabularySpec(
            size=settings.size(self.system, self.pairs[0]),
            tags=sorted({tag for pair in self.pairs for tag in target_tags(pair, tagging)}),
            may_fall_short=bool(self.study.rehearsal),
            **settings.model_dump(exclude={"bi", "multi"}),
        )
