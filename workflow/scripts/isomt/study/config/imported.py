"""Config: models that were trained elsewhere."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from isomt.sections import Distinct, File, Name, Section
from isomt.study.config.names import PairName
from isomt.study.config.origins import Origin


class FairseqFiles(Section):
    """The files of a transformer trained with fairseq. Loading them runs no code from them."""

    checkpoint: File = Field(
        description="The checkpoint that fairseq saved, such as `checkpoint_best.pt`."
    )
    sentencepiece: File = Field(
        description="The SentencePiece model that splits the source into subwords, and by default "
        "the target too."
    )
    dictionary: File = Field(
        description="fairseq's dictionary for the source, and by default for the target too."
    )
    target_dictionary: File | None = Field(
        None, description="fairseq's dictionary for the target, if it differs from the source's."
    )
    target_sentencepiece: File | None = Field(
        None, description="The SentencePiece model for the target, if it differs from the source's."
    )
    languages: Annotated[list[str], Distinct] = Field(
        [],
        description="The languages that fairseq's `--langs` listed in training, in the same "
        "order. Their tags are added to the end of the dictionary.",
    )
    tag_format: str = Field(
        "__{language}__",
        description="How the model spells a language's [tag](glossary.md#tag), with `{language}` "
        "in place of the language's code.",
    )
    encoder_tag: Literal["source", "target"] | None = Field(
        None,
        description="Whether the source or the target language's tag stands before the source "
        "sentence, as set by `--encoder-langtok` in training. By default there is no such tag.",
    )
    decoder_tag: bool = Field(
        False,
        description="Whether the target language's tag stands before the target sentence, as set "
        "by `--decoder-langtok` in training.",
    )
    extra_symbols: list[str] = Field(
        [],
        description="Symbols that follow the language tags in the model's dictionary, such as "
        "`<mask>`.",
    )

    @property
    def files(self) -> dict[str, File]:
        return {key: value for key, value in self if isinstance(value, File)}

    def tag(self, language: str) -> str:
        return self.tag_format.replace("{language}", language)


class Imported(Origin):
    """A model that was trained elsewhere. Give one of `model`, `huggingface` and `fairseq`."""

    fairseq: FairseqFiles | None = Field(
        None, description="A checkpoint of fairseq, with the files that are needed to run it."
    )
    pairs: Annotated[list[PairName], Distinct] | None = Field(
        None,
        description="The language pairs on which the model is measured. The default is all pairs "
        "of each group, but a fairseq model that isomt trained gets only the pairs that it was "
        "trained on.",
    )
    partner: Name | None = Field(
        None,
        description="For a bilingual model, the name of its multilingual counterpart under "
        "`imported`. The two are then compared as `bi` and `multi`.",
    )
    step: Annotated[int, Field(ge=0)] | None = Field(
        None,
        description="If the model is one of several checkpoints of a training, the step at which "
        "it was saved. `figure_checkpoints` plots the scores against these steps.",
    )
    run: Name = Field(
        "run",
        description="A name for the training that this checkpoint comes from. Give it beside "
        "`step` if you import checkpoints of several trainings.",
    )
    max_loss: Annotated[float, Field(gt=0)] | None = Field(
        None,
        description="The highest loss on the reference translations that is accepted, in nats per "
        "token. It replaces the [plausibility checks](imported-models.md#the-plausibility-check), "
        "so that a weak model can be measured.",
    )

    @model_validator(mode="after")
    def _consistent(self) -> "Imported":
        self.exactly_one("fairseq", "huggingface", "model")
        return self

    @property
    def translated(self) -> list[str] | None:
        """None for any pair."""
        return self.pairs or (self.stored_fairseq.pairs if self.stored_fairseq else None)
