"""Config: how models are trained, and on what."""

from typing import Annotated, Literal, get_args

from pydantic import Field, field_validator, model_validator

from isomt.errors import IsomtError
from isomt.specs import Option
from isomt.study.section import Count, Distinct, Name, Section, Share

Control = Literal[
    "multi_vocabulary", "tagged", "equal_updates", "equal_text", "two_tags", "untrained"
]
CONTROLS: tuple[str, ...] = get_args(Control)

# fairseq's flags that the workflow sets itself, and the key to use in place of each.
_OWN_KEYS = {
    **{key: key for key in ("arch", "dropout", "weight_decay", "lr", "warmup_updates")},
    **{key: key for key in ("label_smoothing", "clip_norm")},
    "max_tokens": "batch_tokens",
    "update_freq": "update_tokens",
    "max_epoch": "max_epochs",
    "max_update": "max_updates",
    "max_source_positions": "max_positions",
    "max_target_positions": "max_positions",
    "seed": "the study's seeds",
    "fp16": "mixed_precision in profiles/site.yaml",
    "cpu": "the study's device",
}


class Vocabulary(Section):
    """Joint SentencePiece vocabularies."""

    bi: Count = Field(16_000, description="Pieces for a bilingual model.")
    multi: Count = Field(32_000, description="Pieces for a multilingual model.")
    type: Literal["unigram", "bpe"] = Field("unigram", description="SentencePiece's algorithm.")
    character_coverage: Annotated[float, Field(ge=0.98, le=1)] = Field(
        0.9995, description="The share of the text whose characters get pieces of their own."
    )
    byte_fallback: bool = Field(
        True, description="Spell other characters in bytes, not as unknown."
    )
    normalization: Literal["identity", "nmt_nfkc", "nfkc"] = Field(
        "identity", description="NFKC rewrites Chinese punctuation and a Thai vowel."
    )
    max_sentences: Count = Field(
        400_000, description="Sentences sampled to learn it; memory grows with them."
    )


class Validation(Section):
    """When and how candidates for selection are scored. The last update is always one."""

    every_epochs: Count | None = Field(None, description="By default 1, without `every_updates`.")
    every_updates: Count | None = Field(None, description="For epochs that take many hours.")
    max_sentences: Count | None = Field(None, description="Use a sample of each dev set.")
    beam: Count = Field(5, description="Beam size for validation BLEU and chrF.")


class Recipe(Section):
    """An architecture and its training. Give `max_epochs`, `max_updates` or both."""

    arch: str = Field("transformer", description="One of fairseq's transformer architectures.")
    options: dict[str, Option] = Field(
        {},
        description="Further flags of fairseq's model, optimiser and scheduler, such as "
        "`encoder_layers: 2`. `true` passes a bare flag, and `false` withholds it.",
    )
    dropout: Share = Field(0.1, description="Dropout.")
    weight_decay: Annotated[float, Field(ge=0)] = Field(0.0, description="Adam's weight decay.")
    lr: Annotated[float, Field(gt=0)] = Field(5e-4, description="Peak learning rate.")
    warmup_updates: Count = Field(4000, description="Updates until the peak.")
    label_smoothing: Share = Field(0.1, description="Label smoothing.")
    clip_norm: Annotated[float, Field(ge=0)] = Field(0.0, description="0 for no clipping.")
    batch_tokens: Count = Field(4096, description="Tokens in one pass on one device.")
    update_tokens: Count | None = Field(
        None, description="Tokens an update, on any number of GPUs: a multiple of `batch_tokens`."
    )
    max_positions: Count = Field(1024, description="The longest sentence, in subwords.")
    max_epochs: Count | None = Field(None, description="Stop after this many epochs.")
    max_updates: Count | None = Field(None, description="Stop after this many updates.")
    select_by: Literal["bleu", "chrf", "loss"] = Field(
        "bleu", description="Its mean over pairs picks the checkpoint. A change retrains nothing."
    )
    vocabulary: Vocabulary = Field(Vocabulary.model_validate({}), description="The subwords.")
    validation: Validation = Field(Validation.model_validate({}), description="The candidates.")
    snapshots: Annotated[list[Count], Distinct] = Field(
        [250, 1000, 4000, 16000, 64000],
        description="Updates at which weights are kept, if training gets that far. "
        "The last update is always a snapshot.",
    )

    @field_validator("options")
    @classmethod
    def _fairseq_spelling(cls, options: dict[str, Option]) -> dict[str, Option]:
        options = {key.lstrip("-").replace("-", "_"): value for key, value in options.items()}
        for key in options.keys() & _OWN_KEYS.keys():
            raise IsomtError(f"'{key}' is set by the workflow; use {_OWN_KEYS[key]} instead")
        return options

    @model_validator(mode="after")
    def _consistent(self) -> "Recipe":
        if not (self.max_epochs or self.max_updates):
            raise IsomtError("training would never end; give max_epochs or max_updates")
        if (self.update_tokens or 0) % self.batch_tokens:
            raise IsomtError(
                f"update_tokens must be a multiple of batch_tokens ({self.batch_tokens})"
            )
        return self

    @property
    def batches_an_update(self) -> int:
        return (self.update_tokens or self.batch_tokens) // self.batch_tokens


class Experiment(Section):
    """Models and their data. Give `recipe` to train them, or `models` to measure existing ones."""

    corpus: Name = Field(description="A name under `corpora`.")
    recipe: Name | None = Field(None, description="A name under `recipes`.")
    models: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None, description="Names under `imported`."
    )
    groups: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None, description="Only these groups; by default all."
    )
    seeds: Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Distinct] | None = Field(
        None, description="In place of the study's seeds."
    )
    also_evaluate_on: Annotated[list[Name], Distinct] = Field(
        [], description="Other corpora, whose dev and test sets are analysed too."
    )
    multiparallel: bool = Field(
        False, description="Keep only the sentences that all pairs of a group share."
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
        [], description="Further models that each change one thing; see method.md."
    )
    trajectory: bool = Field(False, description="Also measure the recipe's `snapshots`.")
    beam: Count = Field(5, description="Beam size for the reported translations.")

    @model_validator(mode="after")
    def _consistent(self) -> "Experiment":
        if self.exactly_one("recipe", "models") == "models":
            for key in type(self).model_fields.keys() - _KEYS_WITHOUT_TRAINING:
                if getattr(self, key) != type(self).model_fields[key].default:
                    raise IsomtError(f"{key} is about training, and does not go with models")
        if self.temperature != 1 and (self.balance or self.multiparallel):
            raise IsomtError("temperature has no effect on pairs of one size; set balance: false")
        return self


_KEYS_WITHOUT_TRAINING = {"corpus", "models", "groups", "also_evaluate_on", "beam"}
