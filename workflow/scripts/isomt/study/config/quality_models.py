"""Config: the models behind the scores that need one."""

from pydantic import Field
from sacrebleu.tokenizers.tokenizer_spm import SPM_MODELS

from isomt.sections import File, Location, Section


class QualityModels(Section):
    """The models of spBLEU and COMET. Each is fetched only if an experiment lists its score."""

    spbleu: File = Field(
        File(at=SPM_MODELS["flores200"]["url"], sha256=None),
        description="The SentencePiece model with which spBLEU splits text. The default is that "
        "of FLORES-200, from the address that sacrebleu uses.",
    )
    comet: Location = Field(
        "Unbabel/wmt22-comet-da",
        description="The COMET model: its name on the Hugging Face hub, or a folder that holds "
        "`hparams.yaml`.",
    )
    comet_encoder: Location = Field(
        "FacebookAI/xlm-roberta-large",
        description="The encoder that the COMET model is built on, as a hub name or a folder. It "
        "supplies the tokenizer and the model's sizes.",
    )
