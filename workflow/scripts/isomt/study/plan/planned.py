"""The base of all that the plan names: a thing of one study, with files in its layout."""

from dataclasses import dataclass, field

from isomt.study.config.study import Study
from isomt.study.plan.layout import Layout, layout_of


@dataclass(frozen=True)
class Planned:
    study: Study = field(repr=False, compare=False)

    @property
    def layout(self) -> Layout:
        return layout_of(self.study.name)
