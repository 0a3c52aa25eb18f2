"""BLEU and chrF by sacrebleu, on raw references."""

import os
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from isomt.storage.bitext import read_pairs
from isomt.storage.columns import METRIC_COLUMNS, SystemLabels
from isomt.storage.files import write_tsv

_SAMPLES = 3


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


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").split("\n")[:-1]


def score_translations(
    tokenizers: dict[str, str],
    translations: list[Path],
    baselines: list[Path],
    evaluation_sets: list[Path],
    labels: SystemLabels,
    output: Path,
    signatures: Path,
    samples: Path,
) -> None:
    """Score each pair, and test a bilingual model's BLEU against its multilingual baseline's."""
    scores, signed, shown = [], [], []
    for index, (pair, tokenizer) in enumerate(tokenizers.items()):
        rows, lines = list(read_pairs(evaluation_sets[index])), _lines(translations[index])
        references = [target for (_, target), _ in zip(rows, lines, strict=True)]
        key, values = {**labels, "pair": pair}, {}
        for name, metric in metrics_for(tokenizer).items():
            values[name] = metric.corpus_score(lines, [references]).score
            signed.append({**key, "metric": name, "signature": metric.get_signature()})
        if baselines:
            baseline = _lines(baselines[index])
            values["bleu_p_value"] = paired_p_value(lines, baseline, references, tokenizer)
        for name, value in values.items():
            scores.append({**key, "metric": name, "value": value, "n": len(rows)})
        for row in range(0, len(rows), -(-len(rows) // _SAMPLES)):
            texts = {"source": rows[row][0], "reference": rows[row][1], "translation": lines[row]}
            shown.append({**key, "row": row, **texts})
    write_tsv(signatures, list(signed[0]), signed)
    write_tsv(samples, list(shown[0]), shown)
    write_tsv(output, METRIC_COLUMNS, scores)
