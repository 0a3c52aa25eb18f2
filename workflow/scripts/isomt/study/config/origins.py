"""Config: where an existing model comes from, whether it is measured or trained on."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, model_validator

from isomt.errors import IsomtError
from isomt.sections import Count, Location, Section, is_hub_name
from isomt.study.config.names import LanguageTag
from isomt.translation.stored_model import StoredModel

_OF_A_HUB_MODEL = ("revision", "dtype", "chat", "prompt")


@cache
def _opened(folder: str, working_folder: Path) -> StoredModel:
    return StoredModel.open(Path(folder))


class Origin(Section):
    model: Location | None = Field(
        None, description="One of isomt's: a folder of a study's `models/`, or an export."
    )
    huggingface: Location | None = Field(
        None,
        description="A hub name or a folder: T5, MADLAD-400, Marian, M2M-100, NLLB, mBART, a "
        "decoder-only model, or an encoder.",
    )
    revision: Annotated[str, Field(pattern=r"^\w[\w./-]*$")] | None = Field(
        None, description="A commit, tag or branch on the hub. By default, main when first fetched."
    )
    dtype: Literal["float32", "bfloat16", "float16"] = Field(
        "float32", description="The weights' type. A 7B model takes 28 GB, or 14 in the other two."
    )
    chat: bool | None = Field(
        None,
        description="Send the prompt through the chat template. By default, only for a model that "
        "has learnt its template and is given no `prompt`.",
    )
    prompt: str | None = Field(
        None,
        description="Text around `{source}`; may hold `{source_language}` and `{target_language}`. "
        "T5, MADLAD-400 and decoder-only models have a default.",
    )
    language_names: dict[LanguageTag, str] = Field(
        {}, description="The model's own code or word for a language, such as `de: deu_Latn`."
    )

    @model_validator(mode="after")
    def _keys_suit_the_origin(self) -> "Origin":
        for key in _OF_A_HUB_MODEL if not self.huggingface else ():
            if getattr(self, key) not in (type(self).model_fields[key].default, False):
                raise IsomtError(f"{key} goes with huggingface")
        if self.prompt is not None and self.prompt.count("{source}") != 1:
            raise IsomtError("prompt goes with huggingface, and must hold {source} once")
        if self.revision and not is_hub_name(str(self.huggingface)):
            raise IsomtError("revision goes with a model's name on the hub, not with local files")
        return self

    @property
    def hub_location(self) -> str | None:
        """A folder, NAME, or NAME@REVISION."""
        return f"{self.huggingface}@{self.revision}" if self.revision else self.huggingface

    @property
    def stored(self) -> StoredModel | None:
        return _opened(self.model, Path.cwd()) if self.model else None

    @property
    def stored_fairseq(self) -> StoredModel | None:
        """Unlike a hub model, it can be asked only for the pairs that it was trained on."""
        stored = self.stored
        return stored if stored and stored.model.card.kind == "fairseq" else None


class InitFrom(Origin):
    """The weights that [training starts from](training-on.md). Give `model` or `huggingface`."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> "InitFrom":
        self.exactly_one("model", "huggingface")
        return self


class Lora(Section):
    """Train low-rank adapters on a hub model's linear layers, and none of its own weights."""

    rank: Count = Field(description="Of each adapter, such as 8 or 16.")
