"""The ways in which a model may differ from its experiment's main one."""

from dataclasses import dataclass, field
from typing import Any, Literal

from isomt.storage.columns import MAIN
from isomt.text.languages import LanguagePair

SYSTEMS = ("multi", "bi")
# The tags that a pair's rows take in turn.
_TAGGINGS = {"untagged": [], "tagged": ["<2{}>"], "two-tags": ["<2{}>", "<2{}:second>"]}


def target_tags(pair: str, tagging: str) -> list[str]:
    return [tag.format(LanguagePair.of(pair).target) for tag in _TAGGINGS[tagging]]


@dataclass(frozen=True)
class Variant:
    name: str
    systems: tuple[str, ...] = ("bi",)
    # Changes to the data.
    multi_vocabulary: bool = False
    tagging: Literal["untagged", "tagged", "two-tags"] | None = None
    ciphered: bool = False  # the second tag's targets
    max_pairs: int | None = None
    # Changes to the recipe: its keys, fields of `Training`, or what bi must equal in multi.
    recipe: dict[str, Any] = field(default_factory=dict, hash=False)
    training: dict[str, Any] = field(default_factory=dict, hash=False)
    equal: Literal["updates", "text"] | None = None
    # Where a config declares it, below its experiment; and in a sweep, the key and its value.
    declared_at: str | None = None
    swept: tuple[str, str] | None = None

    def __post_init__(self) -> None:
        if not set(self.systems) <= set(SYSTEMS):
            raise ValueError(f"{self.name}: systems are among {SYSTEMS}")
        if self.equal and "multi" in self.systems:
            raise ValueError(f"{self.name}: only bi can equal multi")
        if self.tagging == "two-tags" and ("multi" in self.systems or self.multi_vocabulary):
            raise ValueError(f"{self.name}: only a bi vocabulary has a second tag")

    def of(self, system: str) -> "Variant":
        """In its comparison, a system that it does not change takes part with the main model."""
        return self if system in self.systems else MAIN_VARIANT


MAIN_VARIANT = Variant(MAIN, SYSTEMS)

CONTROLS = {
    control.name: control
    for control in (
        Variant("multi_vocabulary", multi_vocabulary=True),
        Variant("tagged", tagging="tagged"),
        Variant("equal_updates", equal="updates"),
        Variant("equal_text", equal="text"),
        Variant("two_tags", tagging="two-tags"),
        Variant("cipher", tagging="two-tags", ciphered=True),
        Variant("untrained", SYSTEMS, training={"max_epochs": None, "max_updates": 0}),
    )
}
