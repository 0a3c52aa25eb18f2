"""The plain records that several stages share, and the form in which any record goes to a job.

A job gets only the settings that shape its result. A record's `canonical` form decides whether the
job is done again, and names its result in the store.
"""

from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass
from typing import Any

from isomt.version_1.store_keys import ALWAYS_WRITTEN

Json = dict[str, Any]
SHARED_SCRIPTS = ("Zyyy", "Zinh")  # signs and marks of no one script, such as Arabic's vowels
MAX_DROPPED = 0.5  # the share of a part's rows that reading may lose


def canonical(value: Any) -> Any:
    """Plain data, in which a field at its default adds nothing. So a new one reruns nothing."""
    if is_dataclass(value):
        always = ALWAYS_WRITTEN.get(type(value).__name__, ())
        return {
            entry.name: float(setting) if entry.type is float else canonical(setting)
            for entry in fields(value)
            if (setting := getattr(value, entry.name)) != default_of(entry) or entry.name in always
        }
    if isinstance(value, dict):
        return {key: canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [canonical(item) for item in value]
    return value


def default_of(entry: Field) -> Any:
    return entry.default if entry.default_factory is MISSING else entry.default_factory()


def source_of(pair: str) -> str:
    return pair.split("-")[0]


def target_of(pair: str) -> str:
    return pair.split("-")[-1]


def is_one_language(pair: str) -> bool:
    """Such as `de`, which stands in a pair's place for text that is read without a translation."""
    return "-" not in pair


@dataclass(frozen=True)
class Language:
    tag: str  # as in paths and tables: zh, pt_PT
    code: str  # without script and region: zh, pt
    scripts: list[str]  # Unicode's
    as_typed: str | None = None  # where that says more than `tag`: pt_BR for pt


@dataclass(frozen=True)
class Reading:
    layout: str  # the kind of source that reads it
    languages: list[Language]
    strict: bool = False  # evaluation sets may lose no sentence
    encoding: str | list[str] | None = None  # or one for each file
    columns: list[int] | None = None
    members: list[str] | None = None  # inside an archive
    max_lines: int | None = None
    max_dropped: float = MAX_DROPPED
    test_set: str | None = None  # sacrebleu's name


@dataclass(frozen=True)
class Direction:
    """How one model is asked for one pair."""

    pair: str
    source_tag: str | None = None
    target_tag: str | None = None
    prompt: str | None = None  # holds {source}
    source_names: list[str] = field(default_factory=list)  # a word first, then codes
    target_names: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A kind of row of metrics.tsv, and how tables show it."""

    name: str
    header: str = ""  # by default its name
    words: str = ""  # for a caption, where the header does not say it
    format: str = ".3f"
    is_of_states: bool = False  # of each side and layer
    is_compared: bool = False  # in comparisons.tsv
    lower_is_better: bool = False

    def with_suffix(self, suffix: str, header: str = "") -> "Metric":
        """A further row that goes with it, such as its baseline."""
        shown = header or f"{self.header or self.name}{suffix.replace('_', ' ')}"
        return Metric(
            name=self.name + suffix,
            header=shown,
            format=self.format,
            is_of_states=self.is_of_states,
        )
