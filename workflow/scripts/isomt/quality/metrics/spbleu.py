"""spBLEU (Goyal et al., 2022): BLEU over the pieces of one vocabulary for all languages."""

from pathlib import Path

import numpy as np
from sacrebleu.metrics import BLEU

from isomt.errors import IsomtError
from isomt.quality.metrics import quality_metric
from isomt.quality.scoring import Sacrebleu, Scorer
from isomt.storage.digests import file_digest


class OverPieces(Scorer):
    """sacrebleu's own `flores200` would download the model inside the job."""

    def __init__(self, model: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        try:
            self._processor = SentencePieceProcessor(model_file=str(model))
        except (OSError, RuntimeError):
            raise IsomtError(f"quality_models.spbleu: {model} is no SentencePiece model.") from None
        self._model, self._bleu = model, Sacrebleu(BLEU(tokenize="none"))

    def _split(self, lines: list[str]) -> list[str]:
        return list(map(" ".join, self._processor.encode(lines, out_type=str)))

    def counts(self, translations: list[str], references: list[str]) -> np.ndarray:
        return self._bleu.counts(self._split(translations), self._split(references))

    def score_of(self, total: np.ndarray) -> float:
        return self._bleu.score_of(total)

    def signature(self) -> str:
        return self._bleu.signature().replace("tok:none", f"spm:{file_digest(self._model)[:12]}")


@quality_metric("spbleu", header="spBLEU")
def spbleu(sentencepiece: str) -> Scorer:
    return OverPieces(Path(sentencepiece))
