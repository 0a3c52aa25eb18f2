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
        None,
        description="A model that isomt trained: a folder under a study's `models/`, or a folder "
        "that `isomt export` wrote.",
    )
    huggingface: Location | None = Field(
        None,
        description="A model's name on the Hugging Face hub, or its folder. It may be T5, "
        "MADLAD-400, Marian, M2M-100, NLLB, mBART or a decoder-only model. Under `imported`, it "
        "may also be an encoder, which can be measured but not trained.",
    )
    revision: Annotated[str, Field(pattern=r"^\w[\w./-]*$")] | None = Field(
        None,
        description="The commit, tag or branch to fetch from the Hugging Face hub. The default is "
        "the branch `main`, as it was when the model was first fetched.",
    )
    dtype: Literal["float32", "bfloat16", "float16"] = Field(
        "float32",
        description="The number type in which a Hugging Face model's weights are loaded. A model "
        "with 7 billion parameters takes 28 GB in `float32`, and 14 GB in either other type.",
    )
    chat: bool | None = Field(
        None,
        description="Whether the prompt is sent through a Hugging Face model's [chat "
        "template](imported-models.md#chat-models). By default, isomt uses the template only if "
        "the model was trained on it and you give no `prompt`.",
    )
    prompt: str | None = Field(
        None,
        description="The text that a Hugging Face model reads, with `{source}` in place of the "
        "source sentence. It may also hold `{source_language}` and `{target_language}`. T5, "
        "MADLAD-400 and decoder-only models have a default prompt.",
    )
    language_names: dict[LanguageTag, str] = Field(
        {},
        description="The code or word by which the model knows a language, such as `de: "
        "deu_Latn`. It overrides the one that isomt would choose.",
    )

    @model_validator(mode="after")
    def _keys_suit_the_origin(self) -> "Origin":
        for key in _OF_A_HUB_MODEL if not self.huggingface else ():
            if getattr(self, key) not in (type(self).model_fields[key].default, False):
                raise IsomtError(
                    f"{key} goes with huggingface: it applies only to a Hugging Face model. Remove "
                    "it"
                )
        if self.prompt is not None and self.prompt.count("{source}") != 1:
            raise IsomtError(
                "prompt must hold {source} once, at the place where the source sentence goes"
            )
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
    """The model that [training starts from](training-on.md). Give `model` or `huggingface`."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> "InitFrom":
        self.exactly_one("model", "huggingface")
        return self


class Lora(Section):
    """LoRA trains low-rank adapters on a model's linear layers, and none of its own weights."""

    rank: Count = Field(description="The rank of each adapter, such as 8 or 16.")
