"""Config: which models are compared, and on what."""

from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, model_validator

from isomt.analyses.known import analyses
from isomt.errors import IsomtError
from isomt.quality.metrics import quality_metrics
from isomt.sections import Count, Distinct, KeyFault, Label, Name, Section, Seed, one_of
from isomt.study.config.variants import VariantSettings, swept
from isomt.study.variants import CONTROLS, MAIN_VARIANT, Variant

Control = Annotated[str, one_of("control", lambda: CONTROLS)]
_OPTIONS = {analysis.option: analysis for analysis in analyses().values() if analysis.option}
AnalysisOption = Annotated[str, one_of("analysis", lambda: _OPTIONS)]
QualityName = Annotated[str, one_of("quality metric", quality_metrics)]
_FURTHER_SCORES = [
    name for name, metric in quality_metrics().items() if not metric.is_always_scored
]
_KEYS_WITHOUT_TRAINING = {
    "quality",
    "corpus",
    "label",
    "models",
    "groups",
    "also_evaluate_on",
    "analyses",
    "intervention",
    "beam",
    "translate",
}


class InterventionSettings(Section):
    """Settings for the [intervention](analyses.md#intervention), which shifts decoder states."""

    layer: Count | None = Field(
        None,
        description="The decoder layer whose output the intervention shifts, counted from 1. The "
        "default is the middle layer.",
    )
    size: float = Field(
        1.0,
        description="The factor by which the intervention multiplies each shift. For example, 0.5 "
        "removes only half of a language's offset from the other languages.",
    )


class Experiment(Section):
    """A set of models to compare. Give `recipe` to train them, or `models` to import them."""

    corpus: Name = Field(
        description="The corpus on which the experiment's models are trained and measured, by its "
        "name under `corpora`."
    )
    label: Label | None = Field(
        None,
        description="The name that tables and figures show for this experiment, in place of its "
        "name in the config.",
    )
    recipe: Name | None = Field(
        None,
        description="The recipe with which the experiment's models are trained, by its name under "
        "`recipes`.",
    )
    models: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None,
        description="The existing models that the experiment measures, by their names under "
        "`imported`.",
    )
    groups: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None,
        description="The groups that the experiment covers, by their names under the study's "
        "`groups`. The default is all of them.",
    )
    seeds: Annotated[list[Seed], Distinct] | None = Field(
        None,
        description="Random seeds for this experiment alone. The default is the study's `seeds`.",
    )
    also_evaluate_on: Annotated[list[Name], Distinct] = Field(
        [],
        description="Further corpora on whose dev and test sets the experiment's models are "
        "measured, by their names under `corpora`.",
    )
    multiparallel: bool = Field(
        False,
        description="Whether to train only on the sentences that all language pairs of a group "
        "share, which makes the training text [multiparallel](glossary.md#multiparallel).",
    )
    disjoint: bool = Field(
        False,
        description="Whether to give each sentence that several language pairs of a group share "
        "to just one of them, so that no source sentence is in two pairs. This turns a "
        "multiparallel corpus into separate parallel corpora.",
    )
    balance: bool = Field(
        True,
        description="Whether every language pair of a group is sampled down to as many training "
        "sentences as the group's smallest pair has.",
    )
    temperature: Annotated[float, Field(gt=0)] = Field(
        1.0,
        description="The sampling temperature T, which needs `balance: false`. The multilingual "
        "model draws each language pair in proportion to size^(1/T), so a value above 1 gives "
        "small pairs a larger share.",
    )
    max_pairs: Count | None = Field(
        None,
        description="The most sentence pairs to train on for each language pair. A larger corpus "
        "is sampled down to this number.",
    )
    size_of: Name | None = Field(
        None,
        description="The name of another experiment. Each language pair is sampled down to as "
        "many sentence pairs as it has in that experiment.",
    )
    even_validation: list[Name] = Field(
        [],
        description="The groups in which every language pair is validated on equally many "
        "sentences, as many as the group's smallest dev set has. The reported scores still use "
        "the whole dev sets.",
    )
    controls: Annotated[list[Control], Distinct] = Field(
        [],
        description="The [controls](analyses.md#controls) to train, such as `[multi_vocabulary]`. "
        "A control is a further model that removes one difference between the bilingual and the "
        "multilingual models.",
    )
    variants: dict[Name, VariantSettings] = Field(
        {},
        description="Further models that differ from the experiment's main ones in settings of "
        "your choice, by name. [variants.md](variants.md) has examples.",
    )
    sweep: dict[str, Annotated[list[Any], Field(min_length=1), Distinct]] = Field(
        {},
        description="Settings to try at several values, such as `recipe.dropout: [0.1, 0.2]`. A "
        "setting is `max_pairs` or `recipe.KEY`, and each of its values becomes a variant.",
    )
    trajectory: bool = Field(
        False,
        description="Whether to also measure the checkpoints that the recipe's `snapshots` keeps, "
        "which shows how the scores change during training.",
    )
    analyses: Annotated[list[AnalysisOption], Distinct] = Field(
        [],
        description="[Further analyses](analyses.md#further-analyses) of the experiment's main "
        "models. Adding one retrains nothing. The choices are "
        f"`{'`, `'.join(_OPTIONS)}`.",
    )
    quality: Annotated[list[QualityName], Distinct] = Field(
        [],
        description="[Scores of translation quality](method.md#further-scores) to compute besides "
        "BLEU and chrF. The choices are "
        f"`{'`, `'.join(_FURTHER_SCORES)}`.",
    )
    intervention: InterventionSettings = Field(
        InterventionSettings.model_validate({}),
        description="Settings for the analysis `intervention`, which must also be listed under "
        "`analyses`.",
    )
    beam: Count = Field(
        5, description="The beam size for the translations whose scores are reported."
    )
    translate: bool = Field(
        True,
        description="Whether imported models translate the evaluation sets. Write `false` to "
        "measure only their hidden states, which is faster. An experiment with a `recipe` always "
        "translates.",
    )

    @model_validator(mode="after")
    def _consistent(self) -> "Experiment":
        if self.exactly_one("recipe", "models") == "models":
            for key in type(self).model_fields.keys() - _KEYS_WITHOUT_TRAINING:
                if getattr(self, key) != type(self).model_fields[key].default:
                    raise IsomtError(
                        f"{key} is about training, but this experiment lists imported `models` and "
                        f"trains none. Remove `{key}`"
                    )
        if not self.translate and (self.recipe or self.quality or "intervention" in self.analyses):
            raise KeyFault(
                "translate",
                "this cannot be false in an experiment that has a `recipe`, `quality` metrics or "
                "the intervention, since those need translations. Remove `translate: false`",
            )
        if self.disjoint and self.multiparallel:
            raise IsomtError("disjoint and multiparallel are opposites; remove one of them")
        if self.temperature != 1 and (self.balance or self.multiparallel):
            raise IsomtError(
                "temperature has no effect when all language pairs have the same number of "
                "sentences. To use it, set balance: false and leave `multiparallel` off"
            )
        asks_for_one = self.intervention != type(self).model_fields["intervention"].default
        if asks_for_one and "intervention" not in self.analyses:
            raise KeyFault("intervention", "this has no effect; add intervention to `analyses`")
        taken = {MAIN_VARIANT.name, *self.controls}
        for variant in self.users_variants:
            if variant.name in taken:
                message = f"another variant is named '{variant.name}' too; rename one"
                raise KeyFault(str(variant.declared_at), message)
            taken.add(variant.name)
        return self

    @cached_property
    def users_variants(self) -> list[Variant]:
        listed = [settings.named(name) for name, settings in self.variants.items()]
        return listed + [
            swept(key, value) for key, values in self.sweep.items() for value in values
        ]

    @property
    def all_variants(self) -> list[Variant]:
        return [MAIN_VARIANT, *(CONTROLS[name] for name in self.controls), *self.users_variants]
