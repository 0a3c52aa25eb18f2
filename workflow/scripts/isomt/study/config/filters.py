"""Config: the six filters of the paper's Appendix A, and their models."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from isomt.corpus.filtering.steps import known_steps
from isomt.errors import IsomtError
from isomt.sections import Count, Distinct, File, Location, Section, Share, with_keys
from isomt.study.config.names import LanguageTag

_FAIR = "https://dl.fbaipublicfiles.com"
PAPER_IDENTIFIER = {
    "model": {
        "at": f"{_FAIR}/fasttext/supervised-models/lid.176.bin",
        "sha256": "7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e",
    }
}
PAPER_ENCODER = {
    "laser": {
        "codes": f"{_FAIR}/laser/models/93langs.fcodes",
        "vocabulary": f"{_FAIR}/laser/models/93langs.fvocab",
        "weights": f"{_FAIR}/laser/models/bilstm.93langs.2018-12-26.pt",
    }
}

# Known beforehand, so that a language is refused before any job. The first is lid.176's labels;
# the second is the training languages of Artetxe and Schwenk (2019), with `no` beside `nb`.
_LID_176 = """
af als am an ar arz as ast av az azb ba bar bcl be bg bh bn bo bpy br bs bxr ca cbk ce ceb ckb co cs
cv cy da de diq dsb dty dv el eml en eo es et eu fa fi fr frr fy ga gd gl gn gom gu gv he hi hif hr
hsb ht hu hy ia id ie ilo io is it ja jbo jv ka kk km kn ko krc ku kv kw ky la lb lez li lmo lo lrc
lt lv mai mg mhr min mk ml mn mr mrj ms mt mwl my myv mzn nah nap nds ne new nl nn no oc or os pa
pam pfl pl pms pnb ps pt qu rm ro ru rue sa sah sc scn sco sd sh si sk sl so sq sr su sv sw ta te tg
th tk tl tr tt tyv ug uk ur uz vec vep vi vls vo wa war wuu xal xmf yi yo yue zh
"""
_LASER_93 = """
af am ar ay az be ber bg bn br bs ca cbk cs da de dtp dv el en eo es et eu fa fi fr ga gl ha he hi
hr hu hy ia id ie io is it ja ka kab kk km ko ku kw kzj la lfn lt lv mg mk ml mr ms my nb nds nl no
oc pl pt ro ru sd si sk sl so sq sr sv sw ta te tg th tl tr tt ug uk ur uz vi wuu yue zh
"""


class FitIdentifier(Section):
    """A small fastText language identifier, trained on your text. It is not the paper's model."""

    languages: Annotated[list[LanguageTag], Field(min_length=2), Distinct] = Field(
        description="The languages that the model is trained on, and so will know. List at least "
        "two."
    )
    text: Location = Field(
        description="The path of each language's text, in which `{language}` stands for the "
        "language's code, as in `corpus/train.{language}.xz`."
    )
    max_sentences: Count = Field(
        20_000, description="The most lines of each language's text that the model is trained on."
    )
    dimension: Count = Field(16, description="The width of the language identifier's vectors.")
    epochs: Count = Field(
        10, description="The number of passes over the text in training the language identifier."
    )

    @model_validator(mode="after")
    def _one_file_a_language(self) -> "FitIdentifier":
        if "{language}" not in self.text:
            raise IsomtError("text must hold {language}, as in corpus/train.{language}.xz")
        return self

    @property
    def inputs(self) -> list[File]:
        return [File.model_validate(self.text.replace("{language}", tag)) for tag in self.languages]


class FitEncoder(FitIdentifier):
    """A small encoder in LASER's format, trained on line-aligned text. It is not the paper's."""

    dimension: Count = Field(
        64, description="The width of the encoder's embeddings, and of each direction of its LSTM."
    )
    epochs: Count = Field(
        3, description="The number of passes over the text in training the encoder."
    )
    vocabulary: Count = Field(
        4000, description="The number of BPE merges in the encoder's subword vocabulary."
    )


class Identifier(Section):
    """The language identifier that filter 5 uses. Give either `model` or `fit`."""

    model: File | None = Field(
        None, description="The file of a trained fastText language identifier."
    )
    fit: FitIdentifier | None = Field(
        None,
        description="Settings for training a small language identifier on your own text, in place "
        "of loading one.",
    )

    @model_validator(mode="after")
    def _one_choice(self) -> "Identifier":
        self.exactly_one("model", "fit")
        return self

    @property
    def inputs(self) -> list[File]:
        return self.fit.inputs if self.fit else [self.model] if self.model else []

    @property
    def known_languages(self) -> list[str] | None:
        if self.fit:
            return [tag.split("_")[0] for tag in self.fit.languages]
        return _LID_176.split() if "lid.176." in self.inputs[0].at else None


class LaserFiles(Section):
    """The three files of a sentence encoder in LASER's format."""

    codes: File = Field(description="The encoder's BPE codes, such as `93langs.fcodes`.")
    vocabulary: File = Field(description="The encoder's BPE vocabulary, such as `93langs.fvocab`.")
    weights: File = Field(description="The weights of the encoder's bidirectional LSTM.")


class Encoder(Section):
    """The sentence encoder of filter 6. Give one of `laser`, `sentence_transformer` and `fit`."""

    laser: LaserFiles | None = Field(
        None, description="The files of a trained sentence encoder in LASER's format."
    )
    sentence_transformer: Location | None = Field(
        None,
        description="A model for the library sentence-transformers: its name on the Hugging Face "
        "hub, such as `sentence-transformers/LaBSE`, or its folder.",
    )
    fit: FitEncoder | None = Field(
        None,
        description="Settings for training a small sentence encoder on your own text, in place of "
        "loading one.",
    )

    @model_validator(mode="after")
    def _one_choice(self) -> "Encoder":
        self.exactly_one("laser", "sentence_transformer", "fit")
        return self

    @property
    def inputs(self) -> list[File]:
        if self.laser:
            return [self.laser.codes, self.laser.vocabulary, self.laser.weights]
        return self.fit.inputs if self.fit else []

    @property
    def known_languages(self) -> list[str] | None:
        if self.fit:
            return [tag.split("_")[0] for tag in self.fit.languages]
        return _LASER_93.split() if self.laser and "93langs" in self.laser.weights.at else None


def _paper_default(section: type[Section], values: dict[str, Any], description: str) -> Any:
    return Field(default_factory=lambda: section.model_validate(values), description=description)


_KeysOfSteps: Any = with_keys(
    {key: declared for step in known_steps().values() for key, declared in step.keys.items()}
)


class Filter(_KeysOfSteps):
    """Settings for the six filters. The defaults are the paper's values."""

    length_vocabulary: Count = Field(
        16_000,
        description="The largest size of the vocabulary with which filter 4 counts subwords. A "
        "small corpus gets a smaller vocabulary, whose size is about its number of distinct "
        "characters plus its number of sentence pairs.",
    )
    language_id: Identifier | None = _paper_default(
        Identifier,
        PAPER_IDENTIFIER,
        "The language identifier of filter 5, which removes a sentence pair if either side seems "
        "to be in another language. The default is fastText's `lid.176.bin`, and `null` switches "
        "the filter off.",
    )
    encoder: Encoder | None = _paper_default(
        Encoder,
        PAPER_ENCODER,
        "The sentence encoder of filter 6, which removes a sentence pair if its sides differ in "
        "meaning. The default is LASER, and `null` switches the filter off.",
    )
    min_similarity: Annotated[float, Field(ge=-1, le=1)] = Field(
        0.5,
        description="Filter 6 removes a sentence pair if the cosine between the embeddings of its "
        "two sides is below this value. The cosines are stored, so a change embeds nothing again.",
    )
    max_rejected: Share = Field(
        0.9,
        description="The largest share of its input that one filter may remove. If a filter "
        "removes more, the run stops. Filter 2, which removes duplicates, is exempt.",
    )

    @property
    def models(self) -> dict[str, Identifier | Encoder]:
        """By their keys, for the steps that are on."""
        return {key: value for key, value in self if isinstance(value, Identifier | Encoder)}

    @property
    def model_files(self) -> list[File]:
        return [file for model in self.models.values() for file in model.inputs]
