"""Bits per character of the references, which compare across vocabularies; and a model's size."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from isomt.analyses import Output, Place, analysis, score_table
from isomt.analyses.score_tables import Identity
from isomt.specs import Direction, Json, Metric
from isomt.storage.bitext import Pair, read_pairs
from isomt.storage.files import read_json, write_json
from isomt.translation.model_files import ModelFiles

if TYPE_CHECKING:
    from isomt.translation.translator import Translator

BITS = "bits_per_character"
_SIZES = {"parameters": "parameters", "parameters_for_one_language": "for one language"}


def loss_of(translator: "Translator", pairs: list[Pair], direction: Direction) -> Json:
    return {
        "nats": translator.total_loss(translator.examples(pairs, direction)),
        "characters": sum(len(target) for _, target in pairs),
        "sentences": len(pairs),
    }


def bits_per_character(loss: Json) -> float:
    return float(loss["nats"] / math.log(2) / loss["characters"])


@analysis(
    Place.MODEL,
    writes={"losses": Output("scores/{evaluation}/losses.json")},
    memory_gb=(6, 3),
    minutes=(30, 10),
    version=1,
)
def score_references(
    model: ModelFiles,
    directions: list[Direction],
    evaluation_sets: list[Path],
    losses: Path,
    device: str = "cpu",
) -> None:
    translator = model.load(device)
    sizes = dict(zip(_SIZES, translator.parameter_counts(), strict=True))
    by_pair = {
        direction.pair: loss_of(translator, list(read_pairs(path)), direction) | sizes
        for direction, path in zip(directions, evaluation_sets, strict=True)
    }
    write_json(losses, by_pair)


def _metrics() -> Iterator[Metric]:
    yield Metric(name=BITS, header="bits/char", is_compared=True, lower_is_better=True)
    yield from (Metric(name=name, header=header, format=",.0f") for name, header in _SIZES.items())


@analysis(
    Place.DRIVER,
    writes={"likelihood": score_table("likelihood")},
    memory_gb=1,
    minutes=10,
    applies=lambda model: model.translates,
    metrics=_metrics,
)
def measure_likelihood(identity: Identity, losses: Path, likelihood: Path) -> None:
    table = identity.new_table()
    for pair, loss in read_json(losses).items():
        table.add(pair, BITS, bits_per_character(loss), loss["sentences"])
        for name in _SIZES:
            table.add(pair, name, loss[name])
    table.save(likelihood)
