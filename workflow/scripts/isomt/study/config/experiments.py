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
    """Where and how strongly the languages' offsets are [changed](method.md#intervention)."""

    layer: Count | None = Field(
        None, description="The decoder layer, from 1, whose output changes; by default the middle."
    )
    size: float = Field(1.0, description="The multiple of each change that is applied.")


class Experiment(Section):
    """Models and their data. Give `recipe` to train them, or `models` to measure existing ones."""

    corpus: Name = Field(description="A name under `corpora`.")
    label: Label | None = Field(None, description="What tables and figures call it.")
    recipe: Name | None = Field(None, description="A name under `recipes`.")
    models: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None, description="Names under `imported`."
    )
    groups: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None, description="Only these groups; by default all."
    )
    seeds: Annotated[list[Seed], Distinct] | None = Field(
        None, description="In place of the study's seeds."
    )
    also_evaluate_on: Annotated[list[Name], Distinct] = Field(
        [], description="Other corpora, whose dev and test sets are analysed too."
    )
    multiparallel: bool = Field(
        False, description="Keep only the sentences that all pairs of a group share."
    )
    disjoint: bool = Field(
        False,
        description="Deal the sentences that a group's pairs share out among them, so that no "
        "source is in two pairs. It turns a multiparallel corpus into separate bitexts.",
    )
    balance: bool = Field(True, description="Sample every pair down to the group's smallest.")
    temperature: Annotated[float, Field(gt=0)] = Field(
        1.0, description="Without `balance`: `multi` draws a pair in proportion to size^(1/T)."
    )
    max_pairs: Count | None = Field(None, description="Sample each pair down to this.")
    size_of: Name | None = Field(None, description="Sample down to another experiment's size.")
    even_validation: list[Name] = Field(
        [], description="Groups whose dev sets are cut to the smallest, for validation only."
    )
    controls: Annotated[list[Control], Distinct] = Field(
        [], description="Further models that each change one thing: [these](method.md#controls)."
    )
    variants: dict[Name, VariantSettings] = Field(
        {}, description="Further models that change what you name: see [variants.md](variants.md)."
    )
    sweep: dict[str, Annotated[list[Any], Field(min_length=1), Distinct]] = Field(
        {}, description="`recipe.KEY` or `max_pairs`, and its values. Each value is a variant."
    )
    trajectory: bool = Field(False, description="Also measure the recipe's `snapshots`.")
    analyses: Annotated[list[AnalysisOption], Distinct] = Field(
        [],
        description="[Further metrics](method.md#further-analyses), which retrain nothing: "
        f"`{'`, `'.join(_OPTIONS)}`.",
    )
    quality: Annotated[list[QualityName], Distinct] = Field(
        [], description=f"Scores besides BLEU and chrF: `{'`, `'.join(_FURTHER_SCORES)}`."
    )
    intervention: InterventionSettings = Field(
        InterventionSettings.model_validate({}), description="For that analysis."
    )
    beam: Count = Field(5, description="Beam size for the reported translations.")
    translate: bool = Field(
        True, description="With `models`: `false` measures their states alone, which is faster."
    )

    @model_validator(mode="after")
    def _consistent(self) -> "Experiment":
        if self.exactly_one("recipe", "models") == "models":
            for key in type(self).model_fields.keys() - _KEYS_WITHOUT_TRAINING:
                if getattr(self, key) != type(self).model_fields[key].default:
                    raise IsomtError(f"{key} is about training, and does not go with models")
        if not self.translate and (self.recipe or self.quality or "intervention" in self.analyses):
            raise KeyFault(
                "translate", "`recipe`, `quality` and the intervention need translations"
            )
        if self.disjoint and self.multiparallel:
            raise IsomtError("disjoint and multiparallel are opposites; remove one of them")
        if self.temperature != 1 and (self.balance or self.multiparallel):
            raise IsomtError("temperature has no effect on pairs of one size; set balance: false")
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
