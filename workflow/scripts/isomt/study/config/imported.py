"""Config: models that were trained elsewhere."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from isomt.errors import IsomtError
from isomt.sections import Distinct, File, Location, Name, Section, is_hub_name
from isomt.study.config.names import LanguageTag, PairName


class FairseqFiles(Section):
    """A fairseq transformer. Loading it runs no code from the file."""

    checkpoint: File = Field(description="The checkpoint.")
    sentencepiece: File = Field(description="Its SentencePiece model.")
    dictionary: File = Field(description="The source's dictionary, and by default the target's.")
    target_dictionary: File | None = Field(None, description="Where the target has its own.")
    target_sentencepiece: File | None = Field(None, description="Where the target has its own.")
    languages: Annotated[list[str], Distinct] = Field(
        [], description="The training's `--langs`, in order. Their tags extend the dictionary."
    )
    tag_format: str = Field("__{language}__", description="How a language's tag is spelt.")
    encoder_tag: Literal["source", "target"] | None = Field(
        None, description="Whose tag goes before the source: `--encoder-langtok`."
    )
    decoder_tag: bool = Field(
        False, description="The target's tag goes before the target: `--decoder-langtok`."
    )
    extra_symbols: list[str] = Field([], description="Symbols after the tags, such as `<mask>`.")

    @property
    def files(self) -> dict[str, File]:
        return {key: value for key, value in self if isinstance(value, File)}

    def tag(self, language: str) -> str:
        return self.tag_format.replace("{language}", language)


class Imported(Section):
    """An existing model. Give `fairseq` or `huggingface`."""

    fairseq: FairseqFiles | None = Field(None, description="A fairseq checkpoint and its files.")
    huggingface: Location | None = Field(
        None,
        description="A hub name or a folder: T5, MADLAD-400, Marian, M2M-100, NLLB, mBART, or "
        "decoder-only.",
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
    pairs: Annotated[list[PairName], Distinct] | None = Field(
        None, description="The pairs that it translates; by default all of a group's."
    )
    partner: Name | None = Field(
        None, description="The multilingual model to which this one is the bilingual partner."
    )
    max_loss: Annotated[float, Field(gt=0)] | None = Field(
        None,
        description="Accept any loss on the references up to this, in nats a token, "
        "in place of the plausibility checks.",
    )

    @model_validator(mode="after")
    def _consistent(self) -> "Imported":
        self.exactly_one("fairseq", "huggingface")
        if self.prompt is not None and (self.fairseq or self.prompt.count("{source}") != 1):
            raise IsomtError("prompt goes with huggingface, and must hold {source} once")
        if self.fairseq and (self.chat or self.dtype != "float32"):
            raise IsomtError("chat and dtype go with huggingface")
        if self.revision and not (self.huggingface and is_hub_name(self.huggingface)):
            raise IsomtError("revision goes with a model's name on the hub, not with local files")
        return self

    @property
    def hub_location(self) -> str | None:
        """A folder, NAME, or NAME@REVISION."""
        return f"{self.huggingface}@{self.revision}" if self.revision else self.huggingface
