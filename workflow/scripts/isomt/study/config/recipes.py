"""Config: how models are trained."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, field_validator, model_validator

from isomt.errors import IsomtError
from isomt.sections import Count, KeyFault, Location, Section, laid_over, with_keys
from isomt.storage.digests import code_folder_digest
from isomt.study.config.origins import InitFrom, Lora
from isomt.text.languages import canonical_pair
from isomt.translation.catalogue import decoder_options, stock_options
from isomt.translation.model_files import UserCode
from isomt.translation.training.loss_terms import LOSS_TERMS
from isomt.translation.training.settings import (
    RECIPE_KEYS,
    Option,
    Patience,
    Schedule,
    Training,
    WeightedTerm,
)

_BI_PIECES = 16_000
_ANSWERS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
_WEIGHT_KEYS = {
    f"{name}_weight": (float, Field(0.0, description=term.description))
    for name, term in LOSS_TERMS.items()
}
# fairseq's flags that the workflow sets itself, and the key to use in place of each.
_SET_BY_THE_WORKFLOW = {
    **{key: key for key in ("arch", "dropout", "weight_decay", "lr", "warmup_updates")},
    **{key: key for key in ("label_smoothing", "clip_norm")},
    "max_tokens": "batch_tokens",
    "update_freq": "update_tokens",
    "max_epoch": "max_epochs",
    "max_update": "max_updates",
    "patience": "patience",
    "max_source_positions": "max_positions",
    "max_target_positions": "max_positions",
    "seed": "the study's seeds",
    "fp16": "mixed_precision in profiles/site.yaml",
    "cpu": "the study's device",
    "user_dir": "user_dir",
    "criterion": "label_smoothing, or select_by for the checkpoint,",
}


def _with_underscores(options: dict[str, Any]) -> dict[str, Any]:
    return {str(key).lstrip("-").replace("-", "_"): value for key, value in options.items()}


def _as_option(key: str, typed: Any) -> Any:
    """fairseq takes several numbers as one word. In a user's own option, `no` may be a word."""
    if isinstance(typed, list):
        try:
            typed = [float(number) if isinstance(number, str) else +number for number in typed]
        except (TypeError, ValueError):
            raise KeyFault(key, f"a list may hold only numbers; found {typed!r:.60}") from None
        if key.endswith("_betas") and not (len(typed) == 2 and 0 <= min(typed) <= max(typed) < 1):
            raise KeyFault(key, f"give two numbers below 1, such as [0.9, 0.98]; found {typed}")
        return ",".join(map(str, typed)) if key.endswith("_to_keep") else str(tuple(typed))
    if isinstance(typed, str) and key in stock_options():
        return _ANSWERS.get(typed.lower(), typed)
    return typed


class Vocabulary(Section):
    """Each model gets one SentencePiece vocabulary, which its sources and targets share."""

    bi: Count | dict[str, Count] = Field(
        _BI_PIECES,
        description="The number of subwords in a bilingual model's vocabulary. Give one number, "
        "or one for each language pair, as in `{default: 2000, en-zh: 4000}`.",
    )
    multi: Count = Field(
        32_000, description="The number of subwords in a multilingual model's vocabulary."
    )
    type: Literal["unigram", "bpe"] = Field(
        "unigram", description="The algorithm with which SentencePiece learns the subwords."
    )
    character_coverage: Annotated[float, Field(ge=0.98, le=1)] = Field(
        0.9995,
        description="The share of the text that the vocabulary's characters must cover. The "
        "rarest characters, which make up the rest, get no subword of their own.",
    )
    byte_fallback: bool = Field(
        True,
        description="Whether a character that the vocabulary lacks is spelt as bytes. With "
        "`false`, it becomes the unknown token.",
    )
    normalization: Literal["identity", "nmt_nfkc", "nfkc"] = Field(
        "identity",
        description="How SentencePiece normalises text before splitting it. `identity` leaves the "
        "text alone. The two NFKC rules rewrite some characters, among them Chinese punctuation "
        "and a Thai vowel.",
    )
    max_sentences: Count = Field(
        400_000,
        description="The most sentences that are sampled to learn a vocabulary. The memory that "
        "this takes grows with their number.",
    )

    @field_validator("bi", mode="wrap")
    @classmethod
    def _one_size_or_one_a_pair(cls, given: Any, _: Any) -> Any:
        """Checked as one or the other, or a fault would be told once for each."""
        if not isinstance(given, dict):
            return TypeAdapter(Count).validate_python(given)
        sizes = TypeAdapter(dict[str, Count]).validate_python(given).items()
        return {key if key == "default" else canonical_pair(key): size for key, size in sizes}

    def size(self, system: str, pair: str) -> int:
        if system == "multi":
            return self.multi
        sizes = self.bi if isinstance(self.bi, dict) else {"default": self.bi}
        return sizes.get(pair, sizes.get("default", _BI_PIECES))


class Validation(Section):
    """A validation scores a checkpoint on the dev set. The last update is always validated."""

    every_epochs: Count | None = Field(
        None,
        description="The number of epochs between validations. The default is 1, unless you give "
        "`every_updates`.",
    )
    every_updates: Count | None = Field(
        None,
        description="The number of updates between validations. Use this if an epoch takes many "
        "hours.",
    )
    max_sentences: Count | None = Field(
        None,
        description="The most sentences of each dev set that a validation uses. A larger set is "
        "sampled, and by default all of it is used.",
    )
    beam: Count = Field(
        5, description="The beam size for the translations that give a validation's BLEU and chrF."
    )


_DeclaredKeys: Any = with_keys(RECIPE_KEYS | _WEIGHT_KEYS)


class Recipe(_DeclaredKeys):
    """An architecture and how it is trained. Give `max_epochs`, `max_updates` or both."""

    init_from: InitFrom | None = Field(
        None,
        description="An existing model whose weights the training starts from. By default it "
        "starts from random weights.",
    )
    lora: Lora | None = Field(
        None,
        description="Fine-tunes the Hugging Face model of `init_from` by training small adapters "
        "alone. Without this key, all weights are trained.",
    )
    user_dir: Location | None = Field(
        None,
        description="A folder of Python code that defines [your own "
        "architectures](variants.md#your-own-architecture), which `arch` can then name.",
    )
    update_tokens: Count | None = Field(
        None,
        description="The number of tokens in one update of the weights, whatever the number of "
        "GPUs. It must be a multiple of `batch_tokens`, and by default an update is one batch.",
    )
    patience: Count | None = Field(
        None,
        description="Ends training early, once this many validations in a row have not improved "
        "the score that `select_by` names. By default training never ends early.",
    )
    select_by: Literal["bleu", "chrf", "loss"] = Field(
        "bleu",
        description="The validation score that chooses a model's checkpoint, averaged over the "
        "model's language pairs. A change retrains nothing, unless the recipe has `patience`.",
    )
    vocabulary: Vocabulary = Field(
        Vocabulary.model_validate({}),
        description="The sizes of the subword vocabularies, and how they are learnt.",
    )
    validation: Validation = Field(
        Validation.model_validate({}),
        description="How often and how a model is scored on the dev set during training. Only a "
        "validated checkpoint can be selected.",
    )

    @field_validator(
        "options", mode="before", json_schema_input_type=dict[str, Option | list[float]]
    )
    @classmethod
    def _fairseq_spelling(cls, options: Any) -> Any:
        if not isinstance(options, dict):
            return options
        options = {key: _as_option(key, value) for key, value in _with_underscores(options).items()}
        for key in options.keys() & _SET_BY_THE_WORKFLOW.keys():
            raise IsomtError(
                f"'{key}' is set by the workflow; use {_SET_BY_THE_WORKFLOW[key]} instead"
            )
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
    def fine_tunes_a_hub_model(self) -> bool:
        return bool(self.init_from and not self.init_from.stored_fairseq)

    def with_changes(self, changes: dict[str, Any]) -> "Recipe":
        """Laid over it key by key. Among `options`, null takes a key away."""
        base = self.model_dump()
        if changes.get("arch") == "transformer_lm" != self.arch:  # it keeps the decoder's size
            base["options"] = decoder_options(self.arch) | base["options"]
        merged = laid_over(base, changes)
        if isinstance(merged["options"], dict):
            options = _with_underscores(merged["options"]).items()
            merged["options"] = {key: value for key, value in options if value is not None}
        return Recipe.model_validate(merged)

    def cut_to(self, updates: int) -> None:
        """For a rehearsal, with a validation and a snapshot on the way."""
        self.max_updates: int | None = min(updates, self.max_updates or updates)
        halfway = max(1, self.max_updates // 2)
        self.validation.every_updates, self.validation.every_epochs = halfway, None
        self.snapshots = [halfway]

    @cached_property
    def user_code(self) -> UserCode | None:
        folder = self.user_dir
        return UserCode(folder, code_folder_digest(Path(folder))) if folder else None

    def training(self, seed: int, tokenizers: dict[str, str], temperature: float) -> Training:
        schedule = self.validation
        every_epochs = schedule.every_epochs or (None if schedule.every_updates else 1)
        terms = [
            WeightedTerm(name, term.version, weight)
            for name, term in LOSS_TERMS.items()
            if (weight := getattr(self, f"{name}_weight"))
        ]
        chosen = self.model_dump(include=set(RECIPE_KEYS))
        return Training(
            **chosen | {"language_layers": sorted(self.language_layers)},
            patience=Patience(self.patience, self.select_by) if self.patience else None,
            user_code=self.user_code,
            update_tokens=self.update_tokens or self.batch_tokens,
            validation=Schedule(every_epochs, schedule.every_updates, schedule.beam),
            temperature=temperature,
            seed=seed,
            tokenizers=tokenizers,
            loss_terms=terms,
        )
