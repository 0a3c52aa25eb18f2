"""The kinds of table and figure. Each file of this folder declares its own.

The planner imports them too, and it has no plotting library: see `panels.seaborn`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Generic, TypeVar

from isomt.analyses.known import table_with, writers
from isomt.errors import unknown
from isomt.inference.comparisons import Comparison, View
from isomt.installation.declarations import instances_in
from isomt.report.formats import Table
from isomt.report.results import Results
from isomt.report.style import Drawing

Made = TypeVar("Made", Table, Drawing)
Shows = Callable[[Comparison], bool]

_OF_TRAINING = ("history", "sizes", "vocabulary", "setup")  # to read, besides analyses' outputs
_IN_THE_REPORTS_ORDER = (
    *(
        "setup",
        "main_result",
        "imported",
        "contrasts",
        "sizes",
        "scores",
        "intervals",
        "illustration",
        "spectrum",
    ),
    *("differences", "layers", "sensitivity", "learning", "fine_tuning", "explanation"),
    *("languages", "length", "controls", "variants"),
)


class Needs(Enum):
    """A view leaves out the experiments that lack this."""

    NOTHING = "any model"
    TRANSLATIONS = "models that translate"
    TRAINING = "a `recipe`"
    STARTING_MODEL = "`init_from`, with a model that translates a pair of the group"
    IMPORTED_MODELS = "imported `models`"
    COUNTERPARTS = "two imported `models` that read the same text"
    CHECKPOINTS = "imported `models` with a `step`"
    BOTH_SYSTEMS = "a bilingual and a multilingual model that translate"
    SEVERAL_PAIRS = "a model that translates several pairs"
    SEVERAL_LANGUAGES = "a model with several pairs or languages"
    CONTROLS = "`controls`"
    VARIANTS = "`variants`, a `sweep` or `controls`"
    SWEEP = "a `sweep`"
    TRAJECTORY = "`trajectory: true`"
    TOKENS = "`analyses: [tokens]`"
    SIMILARITY = "`analyses: [similarity]`, and two models or languages to compare"
    INTERVENTION = "`analyses: [intervention]`, and a model with several target languages"


class Added(Enum):
    """When a study gets it as table_KIND or figure_KIND, without asking."""

    ALWAYS = auto()
    WITHOUT_LIST = auto()  # of `tables` or `figures` in the config
    NEVER = auto()


@dataclass(frozen=True)
class ViewKind(Generic[Made]):
    name: str
    make: Callable[[Results], Made]
    reads: Sequence[str]
    needs: Needs
    added: Added
    shows: Shows  # which comparisons it gets besides the main ones
    title: str  # in the report

    def __post_init__(self) -> None:
        known = [*writers(), *_OF_TRAINING, "metrics"]
        for reading in set(self.reads) - set(known):
            raise ValueError(f"the view '{self.name}': {unknown('reading', reading, known)}")

    def reads_for(self, view: View) -> list[str]:
        """`metrics` stands for the score tables that have the view's."""
        if "metrics" not in self.reads:
            return list(self.reads)
        names = dict.fromkeys([*self.reads, *map(table_with, view.metrics)])
        return [name for name in names if name != "metrics"]


class TableKind(ViewKind[Table]):
    pass


class FigureKind(ViewKind[Drawing]):
    @property
    def caption(self) -> str:
        return " ".join((self.make.__doc__ or "").split())


def _in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def no_variant(_: Comparison) -> bool:
    return False


def every_variant(_: Comparison) -> bool:
    return True


def table(
    name: str,
    reads: Sequence[str],
    needs: Needs = Needs.TRANSLATIONS,
    added: Added = Added.ALWAYS,
    shows: Shows = no_variant,
    title: str = "",
) -> Callable[[Callable[[Results], Table]], TableKind]:
    return lambda make: TableKind(name, make, reads, needs, added, shows, title or _in_words(name))


def figure(
    name: str,
    reads: Sequence[str],
    needs: Needs = Needs.TRANSLATIONS,
    added: Added = Added.ALWAYS,
    shows: Shows = no_variant,
    title: str = "",
) -> Callable[[Callable[[Results], Drawing]], FigureKind]:
    """The function's docstring is the caption."""
    return lambda make: FigureKind(name, make, reads, needs, added, shows, title or _in_words(name))


@cache
def table_kinds() -> dict[str, TableKind]:
    return instances_in(__name__, TableKind, first=_IN_THE_REPORTS_ORDER)


@cache
def figure_kinds() -> dict[str, FigureKind]:
    return instances_in(__name__, FigureKind, first=_IN_THE_REPORTS_ORDER)
