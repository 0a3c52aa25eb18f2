"""What each job is told: plain records that the plan fills in and the jobs read, as JSON.

Jobs run in envs without pydantic, and get only the settings that shape their own result.
Snakemake reruns a job when its JSON changes, so a new field is made with `added_later`.
Some of these are digested into the names of stored results (see `isomt.store`), so adding a field
to `Fitting`, `VocabularySpec` or `Training` must leave the digest of existing values unchanged.
"""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

Option = bool | int | float | str


def added_later(default: Any) -> Any:
    """A field that `canonical` leaves out at its default, so that stored results stay valid."""
    return field(default=default, metadata={"added_later": True})


def canonical(spec: Any) -> dict[str, Any]:
    """A record's own fields, for `json.dumps(default=...)`."""
    return {
        entry.name: getattr(spec, entry.name)
        for entry in fields(spec)
        if not (entry.metadata and getattr(spec, entry.name) == entry.default)
    }


@dataclass(frozen=True)
class Language:
    tag: str  # as in paths and tables: zh, pt_PT
    code: str  # as filter models know it: zh, pt
    names: list[str]  # what a header might call it, in lower case
    scripts: list[str]


@dataclass(frozen=True)
class Reading:
    layout: Literal["files", "tsv", "csv", "mtdata"]
    languages: list[Language]
    strict: bool = False  # evaluation sets may lose no sentence
    encoding: str | None = None
    columns: list[int] | None = None
    members: list[str] | None = None  # inside an archive
    max_lines: int | None = added_later(None)


@dataclass(frozen=True)
class Fitting:
    languages: list[Language]
    dimension: int
    epochs: int
    max_sentences: int
    vocabulary: int = 0


@dataclass(frozen=True)
class FilterRules:
    """Steps 1 to 5. None switches a step off."""

    languages: list[Language]
    max_punctuation: float | None = None
    deduplicate: bool = False
    max_foreign_letters: float | None = None
    max_length_ratio: float | None = None
    max_subwords: int | None = None


@dataclass(frozen=True)
class Sampling:
    pairs: list[str]
    pair: str
    reversed: list[bool]  # for each pair: is its corpus stored the other way round?
    balance: bool
    pivot: str | None  # the language to join on, for multiparallel data
    max_pairs: int | None
    seed: int
    may_fall_short: bool = added_later(False)  # of another experiment's size


@dataclass(frozen=True)
class VocabularySpec:
    size: int
    type: str
    character_coverage: float
    byte_fallback: bool
    normalization: str
    max_sentences: int
    tags: list[str]
    may_fall_short: bool = added_later(False)  # of `size`, where the text cannot fill it


@dataclass(frozen=True)
class Validation:
    every_epochs: int | None
    every_updates: int | None
    beam: int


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
    max_sentences_seen: int | None = None


@dataclass(frozen=True)
class Direction:
    """How one model is asked for one pair."""

    pair: str
    source_tag: str | None = None
    target_tag: str | None = None
    prompt: str | None = None  # holds {source}
    source_names: list[str] = field(default_factory=list)  # a word first, then codes
    target_names: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ModelCard:
    """How to load a model. `files` gives the role of each path that the job is handed."""

    name: str
    kind: Literal["fairseq", "huggingface"]
    files: list[str]
    extra_symbols: list[str] = field(default_factory=list)
    language_tags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class View:
    """What a table or a figure shows."""

    name: str
    kind: str
    evaluations: list[list[str]]  # [experiment, dev, split], in order
    groups: dict[str, list[str]]
    metrics: list[str] = field(default_factory=list)
    # experiment > imported model > [its role (bi or multi), the multi model it is compared with]
    roles: dict[str, dict[str, list[str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Overview:
    """What the claims and the report need to know of the whole study."""

    name: str
    comparable_with_paper: bool
    scopes: list[View]
    scale_pairs: list[list[str]]  # [larger experiment, smaller experiment]
    multiparallel: list[str]
    same_script_groups: list[str]
    notes: list[str]


Json = dict[str, Any]
