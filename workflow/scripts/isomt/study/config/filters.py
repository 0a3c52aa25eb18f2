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
    """Fit a small fastText model on your own text. It is not the paper's model."""

    languages: Annotated[list[LanguageTag], Field(min_length=2), Distinct] = Field(
        description="The languages that it will know."
    )
    text: Location = Field(description="The path of each language's text, with `{language}`.")
    max_sentences: Count = Field(20_000, description="Lines used of each language.")
    dimension: Count = Field(16, description="Width of the model.")
    epochs: Count = Field(10, description="Passes over the text.")

    @model_validator(mode="after")
    def _one_file_a_language(self) -> "FitIdentifier":
        if "{language}" not in self.text:
            raise IsomtError("text must hold {language}, as in corpus/train.{language}.xz")
        return self

    @property
    def inputs(self) -> list[File]:
        return [File.model_validate(self.text.replace("{language}", tag)) for tag in self.languages]


class FitEncoder(FitIdentifier):
    """Fit a small encoder in LASER's format on line-aligned text. It is not the paper's model."""

    dimension: Count = Field(64, description="Width of the embeddings and of each LSTM direction.")
    epochs: Count = Field(3, description="Passes over the text.")
    vocabulary: Count = Field(4000, description="BPE merges.")


class Identifier(Section):
    """The model of step 5. Give `model` or `fit`."""

    model: File | None = Field(None, description="A fastText language identifier.")
    fit: FitIdentifier | None = Field(None, description="Fit one instead.")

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
    """The three files of an encoder in LASER's format."""

    codes: File = Field(description="BPE codes.")
    vocabulary: File = Field(description="BPE vocabulary.")
    weights: File = Field(description="The BiLSTM.")


class Encoder(Section):
    """The model of step 6. Give `laser`, `sentence_transformer` or `fit`."""

    laser: LaserFiles | None = Field(None, description="An encoder in LASER's format.")
    sentence_transformer: Location | None = Field(
        None, description="A hub name, such as `sentence-transformers/LaBSE`, or a folder."
    )
    fit: FitEncoder | None = Field(None, description="Fit one instead.")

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
    """The six steps, with the paper's values. `null` switches one off; for 2, write `false`."""

    length_vocabulary: Count = Field(
        16_000,
        description="Step 4: the most pieces in the vocabulary that counts subwords. A small "
        "corpus gets fewer: its characters, and one more for each pair.",
    )
    language_id: Identifier | None = _paper_default(
        Identifier, PAPER_IDENTIFIER, "Step 5's model; by default `lid.176.bin`."
    )
    encoder: Encoder | None = _paper_default(
        Encoder, PAPER_ENCODER, "Step 6's model; by default LASER."
    )
    min_similarity: Annotated[float, Field(ge=-1, le=1)] = Field(
        0.5, description="Step 6: the least cosine. Changing it embeds nothing again."
    )
    max_rejected: Share = Field(
        0.9, description="Stop if a step other than 2 rejects more than this share of its input."
    )

    @property
    def models(self) -> dict[str, Identifier | Encoder]:
        """By their keys, for the steps that are on."""
        return {key: value for key, value in self if isinstance(value, Identifier | Encoder)}

    @property
    def model_files(self) -> list[File]:
        return [file for model in self.models.values() for file in model.inputs]
