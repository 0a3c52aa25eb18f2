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
    """Settings for one language, for cases where isomt's defaults for it do not suit your text."""

    scripts: list[Script] | None = Field(
        None,
        description="The scripts that filter 3 accepts for this language, such as `[Cyrl, Latn]`. "
        "The default is the language's most likely script according to Unicode's locale data "
        "(CLDR).",
    )
    identified_as: Literal["any"] | list[Name] | None = Field(
        None,
        description="Further labels of the language identifier that filter 5 accepts for this "
        "language. For example, `[hr, sr, sh]` under `bs` keeps Bosnian that is taken for a close "
        "relative. The word `any` exempts the language from filter 5.",
    )
    bleu_tokenizer: Literal["13a", "intl", "char", "zh", "ja-mecab", "ko-mecab", "none"] | None = (
        Field(
            None,
            description="The sacrebleu tokenizer for the reported BLEU of translations into this "
            "language. Validation during training always uses the default tokenizer, which "
            "[method.md](method.md) names, so a change here retrains nothing.",
        )
    )


class Rehearsal(Section):
    """The limits of a rehearsal, a short trial of a study that runs as `<name>-rehearsal`."""

    max_lines: Count = Field(
        5000, description="The most lines that a rehearsal reads of each part of the training text."
    )
    max_evaluation_lines: Count = Field(
        100, description="The most lines that a rehearsal reads of each part of a dev or test set."
    )
    max_updates: Count = Field(
        20, description="The most updates for which a rehearsal trains each model."
    )
    max_shards: Count = Field(
        2, description="The most parallel jobs in which a rehearsal filters each language pair."
    )


class Report(Section):
    """Settings for `report.html`, the page that presents a study's results."""

    text: bool = Field(
        True,
        description="Whether the report and an exported study may quote sentences of the corpus. "
        "Write `false` if the text's licence does not let you pass it on. The study's own folder "
        "holds corpus text either way.",
    )


class Study(Section):
    """These keys stand at the top level of a config file, which describes one study."""

    format_version: Literal[1] = Field(
        1,
        description="The version of the config format that the file is written in. You may leave "
        "it out, since there is only one version so far.",
    )
    name: Name = Field(description="The name of the study. Its results go to `results/<name>/`.")
    device: Literal["cuda", "cpu"] = Field(
        "cuda",
        description="Whether models are trained and run on a GPU (`cuda`) or on the CPU. With "
        "`cuda`, a job that finds no GPU stops, and does not fall back to the CPU.",
    )
    seeds: Annotated[list[Seed], Field(min_length=1), Distinct] = Field(
        [1], description="Random seeds. Every model is trained once with each seed."
    )
    sampling_seed: Seed | Literal["each"] = Field(
        0,
        description="The seed for sampling the training text. With a number, the models of all "
        "`seeds` share one sample. With `each`, every seed draws a separate sample, so that "
        "[intervals](glossary.md#interval) also cover the choice of text.",
    )
    groups: dict[Name, Annotated[list[PairName], Field(min_length=1), Distinct]] = Field(
        min_length=1,
        description="The study's [groups](glossary.md#group) by name, such as `ru-zh: [en-ru, "
        "en-zh]`. A group lists the language pairs that one multilingual model learns together. "
        "For imported encoders and language models, a group may list [single "
        "languages](imported-models.md#text-in-one-language).",
    )
    corpora: dict[Name, Corpus] = Field(
        description="The study's corpora by name. A corpus says where the training, dev and test "
        "text of each language pair comes from."
    )
    filters: dict[Name, Filter] = Field(
        {},
        description="Sets of settings for the six [filters](glossary.md#filter) that remove bad "
        "sentence pairs, by name. A corpus chooses one set with its key `filter`.",
    )
    recipes: dict[Name, Recipe] = Field(
        {},
        description="The study's recipes by name. A recipe is a model's architecture and the "
        "settings with which it is trained.",
    )
    imported: dict[Name, Imported] = Field(
        {},
        description="Models that were trained elsewhere, by name. An experiment measures those "
        "that it lists under `models`.",
    )
    experiments: dict[Name, Experiment] = Field(
        min_length=1,
        description="The study's experiments by name. An experiment either trains bilingual and "
        "multilingual models on one corpus with one recipe, or measures imported models.",
    )
    languages: dict[LanguageTag, LanguageSettings] = Field(
        {},
        description="Settings for single languages, by language code: their scripts, the labels "
        "that the language identifier may give them, and their BLEU tokenizer. Few studies need "
        "any.",
    )
    quality_models: QualityModels = Field(
        QualityModels.model_validate({}),
        description="The pretrained models with which spBLEU and COMET are computed. Set this "
        "only to replace the published ones.",
    )
    tables: dict[Name, TableSelection] | None = Field(
        None,
        description="The tables to write, by name. Without this key, the study gets a table of "
        "scores for each experiment and evaluation set. Some [kinds of "
        "table](outputs.md#kinds-of-table-and-figure) are added either way.",
    )
    figures: dict[Name, FigureSelection] | None = Field(
        None,
        description="The figures to draw, by name. Without this key, the study gets the paper's "
        "kinds of figure, for all the experiments that they apply to. Some [kinds of "
        "figure](outputs.md#kinds-of-table-and-figure) are added either way.",
    )
    report: Report = Field(
        Report.model_validate({}),
        description="Settings for the report, such as whether it may quote the corpus.",
    )
    comparable_with_paper: bool = Field(
        False,
        description="Write `true` only if the study uses the paper's data and recipes. With "
        "`false`, the report says that its values are not comparable with the paper's.",
    )
    rehearsal: Rehearsal | None = Field(
        None,
        description="Cuts the study down to a short trial, called a "
        "[rehearsal](cluster.md#rehearsal). You usually set this by naming "
        "`config/rehearsal.yaml` after your own config file.",
    )
    _varied_recipes: dict[tuple[str, str], Recipe] = PrivateAttr(default_factory=dict)
    _typed: dict[str, tuple[str, str]] = PrivateAttr(default_factory=dict)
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
                sides = languages.sides_of_pair(pair)
                study._typed.setdefault(languages.canonical_pair(pair), sides)
                for side in sides:
                    tag, variety = languages.canonical_language(side), Variety.of(side)
                    if variety != Variety.of(tag):
                        study._spellings[tag] = str(variety)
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
