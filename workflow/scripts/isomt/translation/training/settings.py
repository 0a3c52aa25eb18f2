"""All that shapes a model's weights besides its data. A `recipe_key` is a key of the config too."""

from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from isomt.sections import Count, Distinct, Share
from isomt.specs import Direction, default_of, target_of
from isomt.translation.model_files import UserCode

Option = bool | int | float | str
_NotNegative = Annotated[float, Field(ge=0)]
_Counts = Annotated[list[Count], Distinct]


def recipe_key(default: Any, allowed: Any, description: str) -> Any:
    """`allowed` is the type that a config is held to. A control may go beyond it."""
    declaration = {"recipe_key": (allowed, description)}
    if isinstance(default, list | dict):
        return field(default_factory=default.copy, metadata=declaration)
    return field(default=default, metadata=declaration)


@dataclass(frozen=True)
class Schedule:
    """When a training is validated, and with which beam."""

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
    name: str  # in `isomt.translation.training.loss_terms`
    version: int
    weight: float


@dataclass(frozen=True)
class Start:
    """The weights that a training starts from. The store goes by their content, not their path."""

    kind: Literal["fairseq", "huggingface"]
    # For a hub model: how it is loaded and asked, and whether only adapters are trained.
    dtype: str = "float32"
    chat: bool | None = None
    directions: list[Direction] = field(default_factory=list)
    lora_rank: int | None = None


@dataclass(frozen=True, kw_only=True)
class Training:
    arch: str = recipe_key(
        "transformer",
        str,
        "The name of one of fairseq's transformer architectures, such as "
        "`transformer_iwslt_de_en`. `transformer_lm` gives a decoder-only model.",
    )
    options: dict[str, Option] = recipe_key(
        {},
        dict[str, Option],
        "Further flags of fairseq for the model, the optimiser and the learning-rate scheduler, "
        "such as `encoder_layers: 2` or `adam_betas: [0.9, 0.98]`. For a flag that takes no "
        "value, `true` passes it and `false` leaves it out.",
    )
    tag: str = recipe_key(
        "source",
        Literal["source", "decoder", "both"],
        "Where a model reads the [tag](glossary.md#tag) of its target language, if it has one: "
        "before the source sentence, as the decoder's first input, or in both places.",
    )
    language_layers: list[int] = recipe_key(
        [],
        _Counts,
        "The decoder layers of which each target language has its own copy, counted from 1. By "
        "default the languages share all layers.",
    )
    dropout: float = recipe_key(0.1, Share, "The model's dropout probability in training.")
    weight_decay: float = recipe_key(0.0, _NotNegative, "The weight decay of the Adam optimiser.")
    lr: float = recipe_key(
        5e-4,
        Annotated[float, Field(gt=0)],
        "The peak learning rate, which is reached at the end of the warm-up.",
    )
    warmup_updates: int = recipe_key(
        4000, Count, "The number of updates over which the learning rate rises to `lr`."
    )
    label_smoothing: float = recipe_key(
        0.1,
        Share,
        "The share of each target token's probability that the training loss spreads over the "
        "whole vocabulary.",
    )
    clip_norm: float = recipe_key(
        0.0,
        _NotNegative,
        "The largest norm of the gradient. A larger gradient is scaled down to it, and 0 switches "
        "this clipping off.",
    )
    batch_tokens: int = recipe_key(
        4096, Count, "The most tokens in one batch. A batch holds sentences of similar length."
    )
    max_positions: int = recipe_key(
        1024,
        Count,
        "The length of the longest sentence that the model accepts, in subwords. Longer training "
        "sentences are left out.",
    )
    max_epochs: int | None = recipe_key(
        None,
        Count | None,
        "The number of passes over the training text after which training stops.",
    )
    max_updates: int | None = recipe_key(
        None, Count | None, "The number of updates of the weights after which training stops."
    )
    average: int = recipe_key(
        1,
        Count,
        "The number of checkpoints that are averaged to give the selected weights. They are the "
        "best ones by `select_by`. Training keeps only that many, so a change retrains the model.",
    )
    snapshots: list[int] = recipe_key(
        [250, 1000, 4000, 16000, 64000],
        _Counts,
        "The updates at which a copy of the weights is kept, if training gets that far. An "
        "experiment with `trajectory` measures these copies. The last update is always a "
        "snapshot.",
    )

    # These follow from the recipe, the experiment and the variant together.
    update_tokens: int
    validation: Schedule
    temperature: float
    seed: int
    tokenizers: dict[str, str]  # sacrebleu's, for each pair
    max_sentences_seen: int | None = None
    loss_terms: list[WeightedTerm] = field(default_factory=list)
    cipher_tag: str | None = None  # the targets of rows with this tag use a second vocabulary
    user_code: UserCode | None = None
    patience: Patience | None = None
    start: Start | None = None

    @property
    def kind(self) -> Literal["fairseq", "huggingface"]:
        return self.start.kind if self.start else "fairseq"

    @property
    def course(self) -> "Training":
        """Without its limits. Of two trainings with one course, the shorter begins the longer."""
        scheduler = self.options.get("lr_scheduler")
        is_stretched = (  # its rates depend on where it ends
            (scheduler == "cosine" and "lr_period_updates" not in self.options)
            or "phase_ratio" in self.options
            or self.user_code
        )
        limits: dict[str, Any] = dict.fromkeys(("max_epochs", "max_sentences_seen", "patience"))
        return replace(
            self.without_paths, **limits, max_updates=self.max_updates if is_stretched else None
        )

    @property
    def without_paths(self) -> "Training":
        """As the store names it: moving the user's code retrains nothing."""
        return replace(self, user_code=self.user_code and replace(self.user_code, folder=""))

    @property
    def target_languages(self) -> list[str]:
        return sorted({target_of(pair) for pair in self.tokenizers})

    def splits_batches_on(self, device: str) -> bool:
        """Whether processes share each batch's rows. A loss term needs its batch whole."""
        return device == "cpu" and not self.loss_terms

    @property
    def batches_an_update(self) -> int:
        return self.update_tokens // self.batch_tokens


RECIPE_KEYS = {
    entry.name: (declared[0], Field(default_of(entry), description=declared[1]))
    for entry in fields(Training)
    if (declared := entry.metadata.get("recipe_key"))
}
