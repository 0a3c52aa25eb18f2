"""The scores of a model's translations, beside those of the baselines."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import numpy as np

from isomt.analyses import Output, Place, analysis, score_table
from isomt.analyses.score_tables import Identity
from isomt.analyses.translations import read_lines
from isomt.geometry.documents import UnitFiles
from isomt.geometry.intervals import Score
from isomt.jobs.findings import note
from isomt.quality.metrics import quality_metrics
from isomt.quality.metrics.bleu import bleu
from isomt.quality.off_target import identifier_of
from isomt.specs import Metric, target_of
from isomt.storage.bitext import read_pairs
from isomt.storage.features import sentence_ids
from isomt.storage.files import read_json, write_tsv
from isomt.storage.left_out import present

_SAMPLES = 3
_BROKEN = "\ufffd"  # what bytes that make no character are decoded to


def _metrics() -> Iterator[Metric]:
    for metric in quality_metrics().values():
        yield from (metric, *metric.baselines)
    yield Metric(name="bleu_p_value", header="p")
    yield Metric(name="broken_lines", header="broken", format=".0f", lower_is_better=True)
    yield Metric(
        name="off_target_rate",
        header="off target",
        format=".1%",
        is_compared=True,
        lower_is_better=True,
    )


def _setting(metric: str, pair: str, files: dict[str, Path]) -> str | None:
    """The file of a score that needs one. A folder has one for each pair."""
    if not (path := files.get(metric)):
        return None
    return str(path / f"{pair}.json" if path.is_dir() else path)


@analysis(
    Place.DRIVER,
    writes={
        "quality": score_table("quality"),
        "signatures": Output("scores/{evaluation}/signatures.tsv", "provenance/signatures"),
        "samples": Output("scores/{evaluation}/samples.tsv"),
    },
    memory_gb=(1, 30),
    minutes=10,
    applies=lambda model: model.translates,
    metrics=_metrics,
)
def score_translations(
    identity: Identity,
    tokenizers: dict[str, str],
    quality_asked: list[str],
    translations: list[Path],
    translations_of_multi: list[Path],
    looked_up: list[Path],
    sets_of_group: dict[str, Path],
    unit_files: UnitFiles,
    quality: Path,
    signatures: Path,
    samples: Path,
    quality_files: dict[str, Path] | None = None,
) -> None:
    """Score each pair, and test a bilingual model's BLEU against its multilingual partner's."""
    sets = {pair: list(read_pairs(path)) for pair, path in sets_of_group.items()}
    identifier, documents, table = identifier_of(sets), unit_files.read(), identity.new_table()
    lookups = {pair: lookup for path in looked_up for pair, lookup in read_json(path).items()}
    signed, shown = [], []
    for index, (pair, tokenizer) in enumerate(tokenizers.items()):
        rows, lines = sets[pair], read_lines(translations[index])
        references = [target for (_, target), _ in zip(rows, lines, strict=True)]
        ids = np.stack([sentence_ids(side) for side in zip(*rows, strict=True)], axis=1)
        key, units = {**identity.labels, "pair": pair}, documents.in_place_of(ids)
        scores: dict[str, float | Score] = {}
        without_a_model = {"copy": [source for source, _ in rows]}
        if lookup := lookups.get(pair):
            without_a_model["lookup"] = lookup["translations"]
            signed.append({**key, "metric": "bleu_lookup", "signature": lookup["method"]})
        for name, metric in quality_metrics().items():
            if metric.is_always_scored or name in quality_asked:
                scorer = metric.scorer(_setting(name, pair, quality_files or {}) or tokenizer)
                scores[name] = Score(*scorer.score_and_influence(lines, references), units)
                signed.append({**key, "metric": name, "signature": scorer.signature()})
                for way, guesses in without_a_model.items():
                    scores[f"{name}_{way}"] = scorer.score(guesses, references)
        scores["broken_lines"] = sum(_BROKEN in line for line in lines)
        if present(translations_of_multi):
            rival = read_lines(translations_of_multi[index])
            scores["bleu_p_value"] = bleu.scorer(tokenizer).p_value(lines, rival, references)
        off_target = identifier.off_target(lines, target_of(pair))
        signed.append({**key, "metric": "off_target_rate", "signature": off_target.method})
        if off_target.rate is None:
            subject = f"{key['experiment']} {key['system']} {pair}"
            note(subject, f"off_target_rate is {off_target.method}.")
        else:
            scores["off_target_rate"] = off_target.rate
        for name, score in scores.items():
            table.add(pair, name, score, len(rows))
        for row in range(0, len(rows), -(-len(rows) // _SAMPLES)):
            texts = {"source": rows[row][0], "reference": rows[row][1], "translation": lines[row]}
            shown.append({**key, "bleu": cast(Score, scores["bleu"]).value, "row": row, **texts})
    write_tsv(signatures, list(signed[0]), signed)
    write_tsv(samples, list(shown[0]), shown)
    table.save(quality)
