"""COMET (Rei et al., 2020), times 100. `analyses/comet.py` has scored each sentence by now."""

from pathlib import Path

import numpy as np

from isomt.quality.metrics import quality_metric
from isomt.quality.scoring import Scorer
from isomt.storage.digests import text_digest
from isomt.storage.files import read_json


class MeanOfSentences(Scorer):
    def __init__(self, judged: Path) -> None:
        self._judged = read_json(judged)

    def counts(self, translations: list[str], references: list[str]) -> np.ndarray:
        scores = self._judged["scores"][text_digest(translations)]
        return np.array([(score, 1) for score in scores])

    def score_of(self, total: np.ndarray) -> float:
        return float(100 * total[0] / total[1])

    def signature(self) -> str:
        return str(self._judged["signature"])


@quality_metric("comet", header="COMET")
def comet(judged: str) -> Scorer:
    return MeanOfSentences(Path(judged))
