"""chrF++ (Popović, 2017): chrF with words and pairs of words too."""

from sacrebleu.metrics import CHRF

from isomt.quality.metrics import quality_metric
from isomt.quality.scoring import Sacrebleu, Scorer


@quality_metric("chrf++", header="chrF++")
def chrf_plus_plus(tokenizer: str) -> Scorer:
    return Sacrebleu(CHRF(word_order=2))
