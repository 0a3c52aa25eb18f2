"""BLEU (Papineni et al., 2002), on raw references."""

from sacrebleu.metrics import BLEU

from isomt.quality.metrics import quality_metric
from isomt.quality.scoring import Sacrebleu, Scorer


@quality_metric("bleu", header="BLEU", is_always_scored=True)
def bleu(tokenizer: str) -> Scorer:
    return Sacrebleu(BLEU(tokenize=tokenizer))
