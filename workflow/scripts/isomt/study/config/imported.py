"""Config: models that were trained elsewhere."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from isomt.sections import Distinct, File, Name, Section
from isomt.study.config.names import PairName
from isomt.study.config.origins import Origin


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


class Imported(Origin):
    """An existing model. Give `model`, `huggingface` or `fairseq`."""

    fairseq: FairseqFiles | None = Field(None, description="A fairseq checkpoint and its files.")
    pairs: Annotated[list[PairName], Distinct] | None = Field(
        None, description="The pairs that it translates; by default all of a group's."
    )
    partner: Name | None = Field(
        None, description="The multilingual model to which this one is the bilingual partner."
    )
    step: Annotated[int, Field(ge=0)] | None = Field(
        None, description="For a checkpoint: its training step, which `figure_checkpoints` plots."
    )
    run: Name = Field("run", description="With `step`: the training that it is a checkpoint of.")
    max_loss: Annotated[float, Field(gt=0)] | None = Field(
        None,
        description="Accept any loss on the references up to this, in nats a token, "
        "in place of the plausibility checks.",
    )

    @model_validator(mode="after")
    def _consistent(self) -> "Imported":
        self.exactly_one("fairseq", "huggingface", "model")
        return self

    @property
    def translated(self) -> list[str] | None:
        """None for any pair."""
        return self.pairs or (self.stored_fairseq.pairs if self.stored_fairseq else None)
