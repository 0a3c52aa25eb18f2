"""Which models are set against which, for a table, a figure or the claims."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Arm:
    """One side of a comparison: the models that have these labels."""

    systems: list[str]
    variant: str


@dataclass(frozen=True)
class Comparison:
    """Two sets of an experiment's models. Their cells pair up by group, pair and seed."""

    experiment: str
    variant: str
    setting: str  # its name in tables: the experiment, and an imported multilingual model
    bi: Arm
    multi: Arm
    is_control: bool = False
    swept: str | None = None  # the key of a sweep, and its value here
    value: str | None = None


@dataclass(frozen=True)
class Evaluated:
    """An experiment on one evaluation set."""

    experiment: str
    dev: str
    split: str


@dataclass(frozen=True)
class Setup:
    """What only the config knows of an experiment, in words."""

    experiment: str
    corpus: str
    evaluation: dict[str, list[str]]  # each pair's sources
    training: dict[str, list[str]] = field(default_factory=dict)
    is_filtered: bool = False
    architecture: str = ""
    vocabulary: str = ""
    selected_by: str = ""
    average: int = 1
    imported: dict[str, str] = field(default_factory=dict)  # where each model is from


@dataclass(frozen=True)
class Import:
    """An imported model in one group."""

    experiment: str
    group: str
    model: str
    counterpart: str | None = None  # the model that it is set against
    run: str = ""  # with `step`, for a checkpoint
    step: int | None = None


@dataclass(frozen=True)
class View:
    """What one table or figure shows, in order."""

    name: str
    kind: str
    evaluated: list[Evaluated]
    groups: dict[str, list[str]]
    comparisons: list[Comparison]
    metrics: list[str] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # of those experiments that have one
    corpus_labels: dict[str, str] = field(default_factory=dict)
    setups: list[Setup] = field(default_factory=list)  # for a kind that reads them
    imports: list[Import] = field(default_factory=list)


@dataclass(frozen=True)
class Overview:
    """What the claims and the report need to know of the whole study."""

    name: str
    comparable_with_paper: bool
    scopes: list[View]
    resampled: dict[str, list[str]]  # experiment > those that sample the same text another way
    multiparallel: list[str]
    same_script_groups: list[str]
    notes: list[str]
    together: View | None = None  # all trained experiments, unless a scope is that already
    whole: View | None = None  # all experiments, with their setups
    is_rehearsal: bool = False
