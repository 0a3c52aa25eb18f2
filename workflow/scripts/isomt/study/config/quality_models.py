"""Config: the models behind the scores that need one."""

from pydantic import Field
from sacrebleu.tokenizers.tokenizer_spm import SPM_MODELS

from isomt.sections import File, Location, Section


class QualityModels(Section):
    """Each is fetched only if an experiment lists its score under `quality`."""

    spbleu: File = Field(
        File(at=SPM_MODELS["flores200"]["url"], sha256=None),
        description="A SentencePiece model; by default FLORES-200's, from sacrebleu's address.",
    )
    comet: Location = Field(
        "Unbabel/wmt22-comet-da", description="A hub name, or a folder with `hparams.yaml`."
    )
    comet_encoder: Location = Field(
        "FacebookAI/xlm-roberta-large",
        description="The model that it is built on, for its tokenizer and sizes.",
    )
