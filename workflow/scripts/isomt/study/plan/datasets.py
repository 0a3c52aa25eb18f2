"""Which rows and vocabularies a group's models train on."""

from dataclasses import dataclass, replace

from isomt.corpus.preparing.settings import Sampling, VocabularySpec, WantedVocabulary
from isomt.specs import source_of
from isomt.study.config.experiments import Experiment
from isomt.study.config.recipes import Recipe
from isomt.study.config.study import Study
from isomt.study.plan.parts import Part, Text
from isomt.study.plan.planned import Planned
from isomt.study.variants import MAIN_VARIANT, Variant, target_tags
from isomt.text.languages import LanguagePair, english_name
from isomt.translation.stored_model import StoredModel

_MORE_THAN_ANY_SCRIPT = 12_000


@dataclass(frozen=True)
class Dataset(Planned):
    """One group's data in one experiment.

    All its models share it, but for variants that change it and seeds that draw a sample each.
    """

    experiment: str
    group: str
    seed: int | None  # only under `sampling_seed: each`
    variant: Variant = MAIN_VARIANT

    @classmethod
    def of(
        cls, study: Study, experiment: str, group: str, seed: int, variant: Variant
    ) -> "Dataset":
        main = cls(study, experiment, group, seed if study.sampling_seed == "each" else None)
        varied = replace(main, variant=variant)
        return varied if variant.declared_at and varied._shaped_by != main._shaped_by else main

    @classmethod
    def in_folder(cls, study: Study, folder: str) -> "Dataset":
        (experiment, _, variant), (group, _, seed) = (
            name.partition(".") for name in folder.split("/")
        )
        variants = {listed.name: listed for listed in study.experiments[experiment].all_variants}
        drawn_by = int(seed.removeprefix("seed")) if seed else None
        return cls(study, experiment, group, drawn_by, variants[variant or MAIN_VARIANT.name])

    @property
    def labels(self) -> dict[str, str]:
        """For its records and audits."""
        suffix = f".{self.variant.name}" if self.variant.declared_at else ""
        seed = {} if self.seed is None else {"seed": str(self.seed)}
        return {"experiment": self.experiment + suffix, "group": self.group, **seed}

    def path(self, pattern: str, **values: object) -> str:
        """Its folder is EXPERIMENT[.VARIANT]/GROUP[.SEED]."""
        suffix = "" if self.seed is None else f".seed{self.seed}"
        return pattern.format(data=f"{self.labels['experiment']}/{self.group}{suffix}", **values)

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
        recipe = self.recipe
        return *self.rows_chosen_by, recipe.vocabulary, recipe.max_positions, recipe.init_from

    @property
    def extended(self) -> StoredModel | None:
        """The starting model whose vocabulary its own ones extend."""
        return self.recipe.init_from.stored_fairseq if self.recipe.init_from else None

    @property
    def starts_tagged(self) -> bool:
        return bool(self.extended and self.extended.is_tagged)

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

    @property
    def training_records(self) -> list[str]:
        return [self.path(self.layout.training_record, pair=pair) for pair in self.pairs]

    @property
    def sized_by(self) -> "Dataset | None":
        """That of the experiment whose size it takes."""
        other = self.settings.size_of
        return Dataset(self.study, other, self.group, self.seed) if other else None

    def size_record(self, pair: str) -> str | None:
        sized_by = self.sized_by
        return sized_by.path(self.layout.training_record, pair=pair) if sized_by else None

    @property
    def sampling_seed(self) -> int:
        return int(self.study.sampling_seed) if self.seed is None else self.seed

    @property
    def _disjoint_languages(self) -> list[str]:
        """Many-to-one pairs share their targets, so it is the shared language, if any."""
        return [self.study.pivot(self.group) or source_of(pair) for pair in self.pairs]

    def sampling(self, pair: str) -> Sampling:
        settings = self.settings
        return Sampling(
            pairs=self.pairs,
            pair=pair,
            reversed=[
                pair != stored for pair, stored in zip(self.pairs, self._stored_pairs, strict=True)
            ],
            balance=settings.balance,
            pivot=self.study.pivot(self.group) if settings.multiparallel else None,
            max_pairs=settings.max_pairs,
            seed=self.sampling_seed,
            may_fall_short=bool(self.study.rehearsal),
            disjoint_in=self._disjoint_languages if settings.disjoint else None,
        )

    def evaluation_sets(self, corpus: str, split: str) -> list[str]:
        return self.layout.evaluation_sets(corpus, self.pairs, split)

    @property
    def scored_texts(self) -> list[Text]:
        """All that its experiment is scored on, in any group."""
        study = self.study
        texts = (
            Text(study, corpus, pair, split)
            for group in study.groups_of(self.experiment)
            for corpus, split in study.evaluation_sets(self.experiment, group)
            for pair in study.groups[group]
        )
        return sorted(set(texts), key=lambda text: text.evaluation_set)

    @property
    def parts(self) -> list[Part]:
        """Those that its models train on, or are scored on."""
        texts = [*self.raw_texts.values()] if self.settings.recipe else []
        texts += (text for text in self.scored_texts if text.pair in self.pairs)
        return list({part.named.path: part for text in texts for part in text.parts}.values())

    @property
    def sides_check(self) -> str:
        """Variants and seeds have the same parts."""
        return Dataset(self.study, self.experiment, self.group, None).path(self.layout.sides_check)

    def dev_set(self, pair: str) -> str:
        return self.layout.evaluation_set.format(
            corpus=self.settings.corpus, pair=pair, split="dev"
        )

    @property
    def validation_peers(self) -> list[str]:
        """The dev sets to whose smallest size a pair's validation set is cut."""
        is_even = self.group in self.settings.even_validation
        return [self.dev_set(pair) for pair in self.pairs] if is_even else []

    def vocabulary(self, name: str) -> "PlannedVocabulary":
        return PlannedVocabulary(self.study, self, name)

    @property
    def multi_vocabularies(self) -> list["PlannedVocabulary"]:
        """A group of one pair has none."""
        return [self.vocabulary("multi")] if self.pairs[1:] else []

    @property
    def bi_vocabularies(self) -> list["PlannedVocabulary"]:
        return [self.vocabulary(f"bi.{pair}") for pair in self.pairs]

    @property
    def small_vocabularies(self) -> list["PlannedVocabulary"]:
        """Those that a script's characters alone might fill."""
        if self.recipe.init_from:
            return []
        vocabularies = [*self.bi_vocabularies, *self.multi_vocabularies]
        return [small for small in vocabularies if small.spec.size < _MORE_THAN_ANY_SCRIPT]

    @property
    def raw_texts(self) -> dict[str, Text]:
        corpus, stored = self.settings.corpus, zip(self.pairs, self._stored_pairs, strict=True)
        return {pair: Text(self.study, corpus, as_stored, "train") for pair, as_stored in stored}

    @property
    def most_pairs(self) -> int | None:
        return (self.sized_by or self).settings.max_pairs


@dataclass(frozen=True)
class PlannedVocabulary(Planned):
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
    def start(self) -> str | None:
        """The SentencePiece model that it extends."""
        return str(self.dataset.extended.model.files[1]) if self.dataset.extended else None

    @property
    def _new_sides(self) -> list[list[int]]:
        if not (start := self.dataset.extended):
            return []
        known = {tag for pair in start.pairs for tag in LanguagePair.of(pair).languages}
        return [
            [side for side, tag in enumerate(LanguagePair.of(pair).languages) if tag not in known]
            for pair in self.pairs
        ]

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
        if self.start and self.system == "bi":
            tagging = "tagged" if self.dataset.starts_tagged else "untagged"
        return VocabularySpec(
            size=settings.size(self.system, self.pairs[0]),
            tags=sorted({tag for pair in self.pairs for tag in target_tags(pair, tagging)}),
            may_fall_short=bool(self.study.rehearsal),
            new_sides=self._new_sides,
            **settings.model_dump(exclude={"bi", "multi"}),
        )
