"""The jobs that score a model's translations."""

import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np

from isomt.findings import note
from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.documents import Documents
from isomt.specs import Json, target_of
from isomt.storage.arrays import save_arrays
from isomt.storage.bitext import Pair, read_pairs
from isomt.storage.columns import METRIC_COLUMNS, POOLED, SYSTEM_COLUMNS, SystemLabels
from isomt.storage.features import Features, sentence_ids
from isomt.storage.files import read_json, write_tsv
from isomt.storage.left_out import present
from isomt.translation.evaluation.halves import SCORED_ROWS
from isomt.translation.evaluation.off_target import GroupIdentifier
from isomt.translation.evaluation.quality import (
    corpus_score,
    metrics_for,
    paired_p_value,
    score_and_influence,
)

_SAMPLES = 3
_BROKEN = "\ufffd"  # what bytes that make no character are decoded to
INTERVENTION_COLUMNS = (
    *(*SYSTEM_COLUMNS, "pair", "layer", "change", "toward", "size"),
    *("bleu", "off_target_rate", "isoscore", "isoscore_debiased", "n"),
)


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").split("\n")[:-1]


def _identifier(sets: dict[str, list[Pair]]) -> GroupIdentifier:
    texts: list[tuple[str, list[str]]] = []
    for pair, rows in sets.items():
        texts += zip(pair.split("-"), map(list, zip(*rows, strict=True)), strict=True)
    return GroupIdentifier(texts)


def score_translations(
    tokenizers: dict[str, str],
    translations: list[Path],
    baselines: list[Path],
    looked_up: list[Path],
    group: list[str],
    evaluation_sets: list[Path],
    documents: list[Path],
    parts: list[Path],
    labels: SystemLabels,
    output: Path,
    influence: Path,
    signatures: Path,
    samples: Path,
) -> None:
    """Score each pair, and test a bilingual model's BLEU against its multilingual baseline's."""
    sets = {pair: list(read_pairs(path)) for pair, path in zip(group, evaluation_sets, strict=True)}
    identifier = _identifier(sets)
    lookups = {pair: lookup for path in looked_up for pair, lookup in read_json(path).items()}
    scores, signed, shown, influences, known = [], [], [], {}, Documents.read(documents, parts)
    for index, (pair, tokenizer) in enumerate(tokenizers.items()):
        rows, lines = sets[pair], _lines(translations[index])
        references = [target for (_, target), _ in zip(rows, lines, strict=True)]
        key, values = {**labels, "pair": pair}, {}
        ids = np.stack([sentence_ids(side) for side in zip(*rows, strict=True)], axis=1)
        influences[f"sentences|{pair}"] = known.in_place_of(ids)
        without_a_model = {"copy": [source for source, _ in rows]}
        if lookup := lookups.get(pair):
            without_a_model["lookup"] = lookup["translations"]
            signed.append({**key, "metric": "bleu_lookup", "signature": lookup["method"]})
        for name, metric in metrics_for(tokenizer).items():
            values[name], influences[f"{pair}|{name}"] = score_and_influence(
                metric, lines, references
            )
            signed.append({**key, "metric": name, "signature": metric.get_signature()})
            for kind, guesses in without_a_model.items():
                values[f"{name}_{kind}"] = corpus_score(metric, guesses, references)
        values["broken_lines"] = sum(_BROKEN in line for line in lines)
        if present(baselines):
            baseline = _lines(baselines[index])
            values["bleu_p_value"] = paired_p_value(lines, baseline, references, tokenizer)
        off_target = identifier.off_target(lines, target_of(pair))
        signed.append({**key, "metric": "off_target_rate", "signature": off_target.method})
        if off_target.rate is None:
            subject = f"{labels['experiment']} {labels['system']} {pair}"
            note(subject, f"off_target_rate is {off_target.method}.")
        else:
            values["off_target_rate"] = off_target.rate
        for name, value in values.items():
            scores.append({**key, "metric": name, "value": value, "n": len(rows)})
        for row in range(0, len(rows), -(-len(rows) // _SAMPLES)):
            texts = {"source": rows[row][0], "reference": rows[row][1], "translation": lines[row]}
            shown.append({**key, "row": row, **texts})
    save_arrays(influence, influences)
    write_tsv(signatures, list(signed[0]), signed)
    write_tsv(samples, list(shown[0]), shown)
    write_tsv(output, METRIC_COLUMNS, scores)


def _isoscores(cloud: SentenceMeans) -> Json:
    scores = {"isoscore": cloud.spread.isoscore(), "isoscore_debiased": cloud.debiased.value}
    return scores | {"n": len(cloud.points)}


def score_interventions(
    folder: Path,
    tokenizers: dict[str, str],
    evaluation_sets: list[Path],
    documents: list[Path],
    parts: list[Path],
    labels: SystemLabels,
    output: Path,
) -> None:
    """Score what `intervention.intervene` wrote."""
    warnings.simplefilter("ignore", UserWarning)  # `measure_geometry` says if the set is too small
    done = read_json(folder / "changes.json")
    sets = {
        pair: list(read_pairs(path))[SCORED_ROWS]
        for pair, path in zip(tokenizers, evaluation_sets, strict=True)
    }
    identifier, known, by_pair = (
        _identifier(sets),
        Documents.read(documents, parts),
        defaultdict(list),
    )
    for change, towards in done["changes"].items():
        key, clouds = {**labels, "layer": done["layer"], "size": done["size"], "change": change}, []
        for pair, tokenizer in tokenizers.items():
            lines = _lines(folder / change / f"{pair}.txt")
            features = Features(folder / change / f"{pair}.npz")
            clouds += SentenceMeans.by_layer(features, "decoder", known)
            references = [target for _, target in sets[pair]]
            scores = {
                "toward": towards.get(target_of(pair), ""),
                "bleu": metrics_for(tokenizer)["bleu"].corpus_score(lines, [references]).score,
                "off_target_rate": identifier.off_target(lines, target_of(pair)).rate,
            }
            by_pair[pair].append(key | scores | _isoscores(clouds[-1]))
        by_pair[POOLED].append(key | _isoscores(SentenceMeans.joined(clouds)))
    rows = (row | {"pair": pair} for pair, of_pair in by_pair.items() for row in of_pair)
    write_tsv(output, INTERVENTION_COLUMNS, rows)
