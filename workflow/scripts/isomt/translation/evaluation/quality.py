"""BLEU and chrF by sacrebleu, on raw references."""

import os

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
