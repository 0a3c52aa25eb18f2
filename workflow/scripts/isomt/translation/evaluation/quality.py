"""BLEU and chrF by sacrebleu, on raw references."""

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from isomt.storage.bitext import batched

_SENTENCES_AT_ONCE = 500
_SAMPLES, _SEED_OF_SACREBLEU = 1000, 12345


def metrics_for(tokenizer: str) -> dict[str, BLEU | CHRF]:
    return {"bleu": BLEU(tokenize=tokenizer), "chrf": CHRF()}


def sentence_counts(
    metric: BLEU | CHRF, translations: list[str], references: list[str]
) -> np.ndarray:
    """A row for each sentence. sacrebleu would hold all the references' n-grams at once."""
    batches = batched(zip(translations, references, strict=True), _SENTENCES_AT_ONCE)
    sides = (zip(*batch, strict=True) for batch in batches)
    return np.vstack([metric._extract_corpus_statistics(lines, [truth]) for lines, truth in sides])


def score_of_counts(metric: BLEU | CHRF, counts: np.ndarray) -> float:
    """From counts that are summed over sentences."""
    return float(metric._compute_score_from_stats(counts.tolist()).score)


def corpus_score(metric: BLEU | CHRF, translations: list[str], references: list[str]) -> float:
    return score_of_counts(metric, sentence_counts(metric, translations, references).sum(axis=0))


def paired_p_value(
    translations: list[str], baseline: list[str], references: list[str], tokenizer: str
) -> float:
    """sacrebleu's paired bootstrap, with its draws, but holding one sample at a time."""
    metric, random = BLEU(tokenize=tokenizer), np.random.default_rng(_SEED_OF_SACREBLEU)
    systems = [sentence_counts(metric, lines, references) for lines in (translations, baseline)]

    def difference(weights: np.ndarray) -> float:
        first, second = (score_of_counts(metric, weights @ counts) for counts in systems)
        return abs(first - second)

    size = len(references)
    if (seen := difference(np.ones(size, int))) == 0:
        return 1.0  # sacrebleu counts only strictly larger differences, and calls a tie significant
    draws = (np.bincount(random.choice(size, size), minlength=size) for _ in range(_SAMPLES))
    sampled = np.array(list(map(difference, draws)))
    return float((np.sum(sampled - sampled.mean() > seen) + 1) / (_SAMPLES + 1))


def score_and_influence(
    metric: BLEU | CHRF, translations: list[str], references: list[str]
) -> tuple[float, np.ndarray]:
    """The corpus's score, and how much leaving out each sentence would change it."""
    counts = sentence_counts(metric, translations, references)
    total = counts.sum(axis=0)
    without = np.array([score_of_counts(metric, rest) for rest in total - counts])
    return score_of_counts(metric, total), without - without.mean()
