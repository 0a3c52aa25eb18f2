"""chrF (Popović, 2015), of character n-grams."""

from sacrebleu.metrics import CHRF

from isomt.quality.metrics import quality_metric
from isomt.quality.scoring import Sacrebleu, Scorer


@quality_metric("chrf", header="chrF", is_always_scored=True)
def chrf(tokenizer: str) -> Scorer:
    return Sacrebleu(CHRF())
