"""Config: the whole study."""

from dataclasses import replace
from itertools import chain, product
from typing import Annotated, Any, Literal

from pydantic import Field, PrivateAttr, ValidationError, field_validator, model_validator

from isomt.errors import IsomtError
from isomt.sections import Count, Distinct, KeyFault, Name, Section, Seed
from isomt.specs import Language, is_one_language
from isomt.study.config.corpora import Corpus
from isomt.study.config.experiments import Experiment
from isomt.study.config.filters import Filter
from isomt.study.config.imported import Imported
from isomt.study.config.names import LanguageTag, PairName, Script
from isomt.study.config.quality_models import QualityModels
from isomt.study.config.recipes import Recipe
from isomt.study.config.views import FigureSelection, TableSelection
from isomt.study.variants import MAIN_VARIANT, Variant
from isomt.text import languages
from isomt.text.languages import LanguagePair
from isomt.text.varieties import Variety


class LanguageSettings(Section):
    """Overrides for one language."""

    scripts: list[Script] | None = Field(
        None, description="For step 3, such as `[Cyrl, Latn]`; by default CLDR's likely script."
    )
    identified_as: Literal["any"] | list[Name] | None = Field(
        None,
        description="Further labels that step 5 accepts for it, such as `[hr, sr, sh]` for `bs`. "
        "`any` exempts it from that step.",
    )
    bleu_tokenizer: Literal["13a", "intl", "char", "zh", "ja-mecab", "ko-mecab", "none"] | None = (
        Field(
            None,
            description="sacrebleu's tokenizer for the reported BLEU. Validation keeps the "
            "default of method.md, so a change retrains nothing.",
        )
    )


class Rehearsal(Section):
    """Cuts the whole study down, and names it `<name>-rehearsal`. See cluster.md."""

    max_lines: Count = Field(5000, description="Lines read of each training part.")
    max_evaluation_lines: Count = Field(100, description="Lines read of each dev and test part.")
    max_updates: Count = Field(20, description="Updates for each model.")
    max_shards: Count = Field(2, description="Filter jobs for each pair.")


class Report(Section):
    """What the report may show."""

    text: bool = Field(
        True,
        description="`false` keeps all corpus text out of the report, for text whose licence does "
        "not let you pass it on. The files under `audit/` and `translations/` still hold text.",
    )


class Study(Section):
    """The top level of a config file."""

    format_version: Literal[1] = Field(1, description="The version of this format.")
    name: Name = Field(description="Results go to `results/<name>/`.")
    device: Literal["cuda", "cpu"] = Field(
        "cuda", description="Where models run. With `cuda`, a job that finds no GPU stops."
    )
    seeds: Annotated[list[Seed], Field(min_length=1), Distinct] = Field(
        [1], description="Each model is trained once for each."
    )
    sampling_seed: Seed | Literal["each"] = Field(
        0,
        description="A number picks one sample of training text, which all seeds share. With "
        "`each`, every seed draws its own, so that intervals cover the choice of text too.",
    )
    groups: dict[Name, Annotated[list[PairName], Field(min_length=1), Distinct]] = Field(
        min_length=1,
        description="The language pairs of each multilingual model. For encoders and language "
        "models that you import, [single languages](imported-models.md#text-in-one-language).",
    )
    corpora: dict[Name, Corpus] = Field(description="The text.")
    filters: dict[Name, Filter] = Field({}, description="Sets of thresholds and filter models.")
    recipes: dict[Name, Recipe] = Field({}, description="Ways to train.")
    imported: dict[Name, Imported] = Field({}, description="Models trained elsewhere.")
    experiments: dict[Name, Experiment] = Field(min_length=1, description="What to compare.")
    languages: dict[LanguageTag, LanguageSettings] = Field({}, description="Rarely needed.")
    quality_models: QualityModels = Field(
        QualityModels.model_validate({}), description="Rarely needed."
    )
    tables: dict[Name, TableSelection] | None = Field(
        None, description="By default one for each experiment and evaluation set."
    )
    figures: dict[Name, FigureSelection] | None = Field(
        None, description="By default the paper's kinds, for each experiment."
    )
    report: Report = Field(Report.model_validate({}), description="What the report may show.")
    comparable_with_paper: bool = Field(
        False, description="True only for the paper's data and recipes; the report says which."
    )
    rehearsal: Rehearsal | None = Field(None, description="Set by `config/rehearsal.yaml`.")
    _varied_recipes: dict[tuple[str, str], Recipe] = PrivateAttr(default_factory=dict)
    _typed: dict[str, str] = PrivateAttr(default_factory=dict)
    _spellings: dict[str, str] = PrivateAttr(default_factory=dict)

    @field_validator("sampling_seed", mode="wrap")
    @classmethod
    def _a_seed_or_each(cls, given: Any, validate: Any) -> Any:
        """Or a fault would be told once for each of the two."""
        try:
            return validate(given)
        except ValidationError:
            raise IsomtError(f"give a whole number from 0, or `each`; found {given!r}") from None

    @model_validator(mode="wrap")
    @classmethod
    def _remember_spellings(cls, typed: Any, validate: Any) -> Any:
        """`pt-BR` goes by `pt` everywhere but in a file that has both."""
        study = validate(typed)
        if isinstance(typed, dict):
            listed = (corpus.get("pairs", {}) for corpus in typed["corpora"].values())
            for pair in chain(*typed["groups"].values(), *listed):
                for side in languages.sides_of_pair(pair):
                    tag, variety = languages.canonical_language(side), Variety.of(side)
                    if variety != Variety.of(tag):
                        study._spellings[tag], study._typed[tag] = str(variety), side
                    study._typed.setdefault(tag, side)
        return study

    @model_validator(mode="after")
    def _built_in_filter(self) -> "Study":
        self.filters = {"appendix-a": Filter.model_validate({}), **self.filters}
        return self

    @model_validator(mode="after")
    def _spell_out_each_pair(self) -> "Study":
        for name, corpus in self.corpora.items():
            groups = (
                group
                for key, experiment in self.experiments.items()
                if name in (experiment.corpus, *experiment.also_evaluate_on)
                for group in self.groups_of(key)
            )
            pairs = dict.fromkeys(pair for group in groups for pair in self.groups.get(group, []))
            try:
                self.corpora[name] = corpus.spelt_out(pairs, self._typed)
            except KeyFault as fault:
                raise KeyFault(f"corpora.{name}.{fault.path}", str(fault)) from None
        return self

    @property
    def spellings(self) -> dict[str, str]:
        """No dump holds these, so a copy that is made from one must be given them."""
        return self._spellings

    def asks_for(self, score: str) -> bool:
        return any(score in experiment.quality for experiment in self.experiments.values())

    def groups_of(self, experiment: str) -> list[str]:
        return self.experiments[experiment].groups or list(self.groups)

    def pairs_of(self, experiment: str) -> list[str]:
        pairs = (pair for group in self.groups_of(experiment) for pair in self.groups[group])
        return list(dict.fromkeys(pairs))

    def translates(self, experiment: str) -> bool:
        has_pairs = not any(map(is_one_language, self.pairs_of(experiment)))
        return has_pairs and self.experiments[experiment].translate

    def seeds_of(self, experiment: str) -> list[int]:
        return self.experiments[experiment].seeds or self.seeds

    def recipe_of(self, experiment: str, variant: Variant = MAIN_VARIANT) -> Recipe:
        main = self.recipes[str(self.experiments[experiment].recipe)]
        if not variant.recipe:
            return main
        if (key := (experiment, variant.name)) not in self._varied_recipes:
            self._varied_recipes[key] = main.with_changes(variant.recipe)
            if self.rehearsal:
                self._varied_recipes[key].cut_to(self.rehearsal.max_updates)
        return self._varied_recipes[key]

    def recipe_setting(self, experiment: str, variant: Variant) -> str:
        """The path in the config at which a fault of that recipe is mended."""
        if variant.swept:
            return f"experiments.{experiment}.sweep.recipe"
        if variant.declared_at:
            return f"experiments.{experiment}.{variant.declared_at}.recipe"
        return f"recipes.{self.experiments[experiment].recipe}"

    def filter_of(self, corpus: str) -> Filter | None:
        name = self.corpora[corpus].filter
        return self.filters[name] if name else None

    def stored_pair(self, corpus: str, pair: str) -> str:
        """As the corpus lists it: perhaps reversed, or for one language a pair that has it."""
        listed = self.corpora[corpus].pairs
        if is_one_language(pair) and pair not in listed:
            return next((other for other in listed if pair in other.split("-")), pair)
        return pair if pair in listed else str(LanguagePair.of(pair).reversed)

    def language(self, tag: str) -> Language:
        settings = self.languages.get(tag)
        return languages.describe(tag, settings.scripts if settings else None)

    def languages_of(self, pair: str) -> list[Language]:
        return [self.language(tag) for tag in LanguagePair.of(pair).languages]

    def languages_as_typed(self, pair: str) -> list[Language]:
        sides = self.languages_of(pair)
        return [replace(side, as_typed=self._spellings.get(side.tag)) for side in sides]

    def labels_of(self, tag: str) -> list[str] | None:
        """All that step 5 accepts, where the config adds to them. None at all stands for any."""
        further = self.languages[tag].identified_as if tag in self.languages else None
        if not further:
            return None
        return [] if further == "any" else [self.language(tag).code, *further]

    def bleu_tokenizer(self, pair: str) -> str:
        settings = self.languages.get(LanguagePair.of(pair).target)
        chosen = settings.bleu_tokenizer if settings else None
        return chosen or self.default_bleu_tokenizer(pair)

    def default_bleu_tokenizer(self, pair: str) -> str:
        return languages.bleu_tokenizer(self.language(LanguagePair.of(pair).target))

    def pivot(self, group: str) -> str | None:
        """A language that every pair of the group has on one side."""
        pairs = [LanguagePair.of(pair).languages for pair in self.groups[group]]
        shared = set.intersection(*map(set, pairs))
        return next((tag for tag in pairs[0] if tag in shared), None)

    def evaluation_sets(self, experiment: str, group: str) -> list[tuple[str, str]]:
        """Each (corpus, split) on which the group's models are measured."""
        settings = self.experiments[experiment]
        corpora = dict.fromkeys([settings.corpus, *settings.also_evaluate_on])
        return [
            (corpus, split)
            for corpus, split in product(corpora, ("dev", "test"))
            if all(self.has_text(corpus, pair, split) for pair in self.groups[group])
        ]

    def has_text(self, corpus: str, pair: str, split: str) -> bool:
        sources = self.corpora[corpus].pairs.get(self.stored_pair(corpus, pair))
        return bool(sources and sources.enabled(split))
