"""Config: an experiment's `variants` and `sweep`."""

import re
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator

from isomt.errors import IsomtError, unknown
from isomt.sections import Count, KeyFault, Section, faults_in
from isomt.storage.digests import digest
from isomt.study.config.recipes import Recipe
from isomt.study.variants import SYSTEMS, Variant

_LONGEST_NAME = 64


class VariantSettings(Section):
    """A variant: further models that differ from the experiment's main ones in these settings."""

    of: Literal["bi", "multi", "both"] = Field(
        "both",
        description="Whether the variant changes the bilingual models, the multilingual model or "
        "both.",
    )
    recipe: dict[str, Any] = Field(
        {},
        description="The keys of a [Recipe](#recipe) that the variant changes, such as `{dropout: "
        "0.3}`. All other keys keep the values of the experiment's recipe.",
    )
    max_pairs: Count | None = Field(
        None,
        description="The most sentence pairs that the variant trains on for each language pair. "
        "It replaces the experiment's `max_pairs` or `size_of`.",
        exclude_if=lambda size: size is None,  # a run's frozen config is read again
    )

    @field_validator("max_pairs")
    @classmethod
    def _null_would_lift_no_limit(cls, size: int | None) -> int:
        if size is None:
            raise IsomtError(
                "give a number, not null. To train on the whole corpus, give any number above its "
                "size"
            )
        return size

    def named(self, name: str) -> Variant:
        return Variant(
            name,
            SYSTEMS if self.of == "both" else (self.of,),
            recipe=self.recipe,
            max_pairs=self.max_pairs,
            declared_at=f"variants.{name}",
        )


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return " ".join(map(_as_text, value)) or "none"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _folder_name(key: str, value: Any) -> str:
    name = re.sub(r"[^A-Za-z0-9_.-]+", "_", f"{key.removeprefix('recipe.')}-{_as_text(value)}")
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 9]}-{digest(name)[:8]}"


def swept(key: str, value: Any) -> Variant:
    """The variant for one value of a sweep."""
    if key != "max_pairs" and not key.startswith("recipe."):
        valid = ["max_pairs", *(f"recipe.{name}" for name in Recipe.model_fields)]
        raise KeyFault(f"sweep.{key}", unknown("key", key, valid))
    changes = value
    for part in reversed(key.split(".")):
        changes = {part: changes}
    try:
        systems = "multi" if key == "recipe.tag" else "both"  # bi has no tag
        settings = VariantSettings.model_validate({"of": systems, **changes})
    except ValidationError as invalid:
        raise KeyFault(f"sweep.{key}", faults_in(invalid)[0].split(": ", 1)[1]) from None
    variant = settings.named(_folder_name(key, value))
    return replace(variant, declared_at=f"sweep.{key}", swept=(key, _as_text(value)))
