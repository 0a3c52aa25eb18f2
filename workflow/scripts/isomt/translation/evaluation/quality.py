"""BLEU and chrF by sacrebleu, on raw references."""

import os

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest


def metrics_for(tokenizer: str) -> dict[str, BLEU | CHRF]:
    return {"bleu": BLEU(tokenize=tokenizer), "chrf": CHRF()}


def paired_p_value(
    translations: list[str], baseline: list[str], references: list[str], tokenizer: str
) -> float:
    """sacrebleu's paired bootstrap, with its own default seed and 1,000 samples."""
    os.environ["SACREBLEU_SEED"] = "12345"
    systems = [("baseline", baseline), ("system", translations)]
    metric = BLEU(tokenize=tokenizer, references=[references])
    _, results = PairedTest(systems, {"BLEU": metric}, None, test_type="bs", n_samples=1000)()
    first, second = results["BLEU"]
    # It counts only strictly larger differences, and so would call a tie significant.
    return 1.0 if first.score == second.score else float(second.p_value)


def score_and_influence(
    metric: BLEU | CHRF, translations: list[str], references: list[str]
) -> tuple[float, np.ndarray]:
    """The corpus's score, and how much leaving out each sentence would change it."""
    counts = np.array(metric._extract_corpus_statistics(translations, [references]))
    total = counts.sum(axis=0)
    whole, *without = (
        metric._compute_score_from_stats(own.tolist()).score for own in (total, *(total - counts))
    )
    return float(whole), np.array(without) - np.mean(without)
