"""What each job is told: plain records that the plan fills in and the jobs read, as JSON.

A job gets only the settings that shape its own result. A record's `canonical` form decides whether
Snakemake reruns the job, and names the result in the store.
"""

from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass, replace
from typing import Any, Literal

Option = bool | int | float | str
Json = dict[str, Any]


def canonical(value: Any) -> Any:
    """Plain data, in which a field at its default adds nothing. So a new one reruns nothing."""
    if is_dataclass(value):
        return {
            entry.name: float(setting) if entry.type is float else canonical(setting)
            for entry in fields(value)
            if _is_written(entry, setting := getattr(value, entry.name))
        }
    if isinstance(value, dict):
        return {key: canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [canonical(item) for item in value]
    return value


def _is_written(entry: Field, setting: Any) -> bool:
    default = entry.default if entry.default_factory is MISSING else entry.default_factory()
    return "version_1" in entry.metadata or setting != default


def source_of(pair: str) -> str:
    return pair.split("-")[0]


def target_of(pair: str) -> str:
    return pair.split("-")[1]


def _version_1(**default: Any) -> Any:
    """Version 1 wrote these fields even at their defaults. No new field takes this."""
    return field(**default, metadata={"version_1": True})


@dataclass(frozen=True)
class Language:
    tag: str  # as in paths and tables: zh, pt_PT
    code: str  # as filter models know it: zh, pt
    names: list[str]  # what a header might call it, in lower case
    scripts: list[str]
    as_typed: str | None = None  # where that says more than `tag`: pt_BR for pt


@dataclass(frozen=True)
class Reading:
    layout: str  # the kind of source that reads it
    languages: list[Language]
    strict: bool = _version_1(default=False)  # evaluation sets may lose no sentence
    encoding: str | list[str] | None = _version_1(default=None)  # or one for each file
    columns: list[int] | None = _version_1(default=None)
    members: list[str] | None = _version_1(default=None)  # inside an archive
    max_lines: int | None = None
    test_set: str | None = None  # sacrebleu's name


@dataclass(frozen=True)
class NamedPart:
    name: str
    path: str
    languages: list[str]


@dataclass(frozen=True)
class Fitting:
    languages: list[Language]
    dimension: int
    epochs: int
    max_sentences: int
    vocabulary: int = _version_1(default=0)


@dataclass(frozen=True)
class FilterRules:
    """Steps 1 to 5. None switches a step off."""

    languages: list[Language]
    max_punctuation: float | None = _version_1(default=None)
    deduplicate: bool = _version_1(default=False)
    max_foreign_letters: float | None = _version_1(default=None)
    max_length_ratio: float | None = _version_1(default=None)
    max_subwords: int | None = _version_1(default=None)
    labels: dict[str, list[str]] = field(default_factory=dict)  # that step 5 accepts; none for any


@dataclass(frozen=True)
class Sampling:
    pairs: list[str]
    pair: str
    reversed: list[bool]  # for each pair: is its corpus stored the other way round?
    balance: bool
    pivot: str | None  # the language to join on, for multiparallel data
    max_pairs: int | None
    seed: int
    may_fall_short: bool = False  # of another experiment's size
    disjoint_in: list[str] | None = None  # each pair's language whose sentences no other may have


@dataclass(frozen=True)
class VocabularySpec:
    size: int
    type: str
    character_coverage: float
    byte_fallback: bool
    normalization: str
    max_sentences: int
    tags: list[str]
    may_fall_short: bool = False  # of `size`, where the text cannot fill it


@dataclass(frozen=True)
class WantedVocabulary:
    spec: VocabularySpec
    pairs: list[str]
    setting: str
    path: str  # where it will be


@dataclass(frozen=True)
class Validation:
    every_epochs: int | None
    every_updates: int | None
    beam: int


@dataclass(frozen=True)
class Patience:
    """Training ends once so many validations have followed the best by this criterion."""

    validations: int
    criterion: str


@dataclass(frozen=True)
class WeightedTerm:
    name: str  # in `isomt.loss_terms`
    version: int
    weight: float


@dataclass(frozen=True)
class UserCode:
    """A folder of the user's own fairseq architectures."""

    folder: str
    digest: str


@dataclass(frozen=True)
class Training:
    """All that shapes the weights, besides the data."""

    arch: str
    options: dict[str, Option]
    dropout: float
    weight_decay: float
    lr: float
    warmup_updates: int
    label_smoothing: float
    clip_norm: float
    batch_tokens: int
    update_tokens: int
    max_positions: int
    max_epochs: int | None
    max_updates: int | None
    validation: Validation
    snapshots: list[int]
    temperature: float
    seed: int
    tokenizers: dict[str, str]  # sacrebleu's, for each pair
    max_sentences_seen: int | None = _version_1(default=None)
    loss_terms: list[WeightedTerm] = field(default_factory=list)
    tag: str = "source"
    cipher_tag: str | None = None  # the targets of rows with this tag use a second vocabulary
    language_layers: list[int] = field(default_factory=list)
    user_code: UserCode | None = None
    patience: Patience | None = None
    average: int = 1  # of the best checkpoints

    @property
    def without_paths(self) -> "Training":
        """As the store names it: moving the user's code retrains nothing."""
        return replace(self, user_code=self.user_code and replace(self.user_code, folder=""))

    @property
    def target_languages(self) -> list[str]:
        return sorted({target_of(pair) for pair in self.tokenizers})

    @property
    def batches_an_update(self) -> int:
        return self.update_tokens // self.batch_tokens


@dataclass(frozen=True)
class Direction:
    """How one model is asked for one pair."""

    pair: str
    source_tag: str | None = _version_1(default=None)
    target_tag: str | None = _version_1(default=None)
    prompt: str | None = _version_1(default=None)  # holds {source}
    source_names: list[str] = _version_1(default_factory=list)  # a word first, then codes
    target_names: list[str] = _version_1(default_factory=list)


@dataclass(frozen=True)
class ModelCard:
    """How to load a model. `files` gives the role of each path that the job is handed."""

    name: str
    kind: Literal["fairseq", "huggingface"]
    files: list[str]
    extra_symbols: list[str] = _version_1(default_factory=list)
    language_tags: list[str] = _version_1(default_factory=list)
    user_code: UserCode | None = None
    dtype: str = "float32"
    chat: bool | None = None


@dataclass(frozen=True)
class DocumentIds:
    """Where a part's document ids are, one a line."""

    member: str | None  # inside an archive
    pattern: str | None = None  # for those that a source carries: its first group is the id
    reading: Reading | None = None  # for those that the part's format finds


@dataclass(frozen=True)
class Intervention:
    layer: int | None  # of the decoder, from 1; None for the middle one
    size: float
    seed: int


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
