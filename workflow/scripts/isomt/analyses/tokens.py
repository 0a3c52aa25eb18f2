"""The geometry of token states, from their moments."""

from functools import reduce
from operator import add
from pathlib import Path

from isomt.analyses import Output, Place, analysis, score_table
from isomt.analyses.score_tables import Identity
from isomt.geometry.layers import Layer
from isomt.geometry.metrics import metrics_of, scores_of, suffixed
from isomt.specs import Direction
from isomt.storage.bitext import read_pairs
from isomt.storage.columns import BEFORE_NORM, POOLED
from isomt.storage.features import SIDES
from isomt.storage.files import whole_folder
from isomt.storage.token_moments import TokenMoments, load_moments, save_moments
from isomt.translation.model_files import ModelFiles


@analysis(
    Place.MODEL,
    writes={"moments": Output("token-moments/{evaluation}")},
    memory_gb=(8, 3),
    minutes=(60, 10),
    version=2,
)
def dump_token_moments(
    model: ModelFiles,
    directions: list[Direction],
    evaluation_sets: list[Path],
    moments: Path,
    device: str = "cpu",
) -> None:
    """Of every layer, as MOMENTS/SIDE/PAIR.npz; and likewise for SIDE_before_norm."""
    translator = model.load(device)
    with whole_folder(moments) as folder:
        for direction, path in zip(directions, evaluation_sets, strict=True):
            examples = translator.examples(list(read_pairs(path)), direction)
            for side, layers in translator.token_moments(examples).items():
                save_moments(folder / side / f"{direction.pair}.npz", layers)


def _by_layer(folder: Path, pairs: list[str]) -> list[dict[str, TokenMoments]]:
    """Each pair's, and all pooled where there are several."""
    return [
        dict(zip(pairs, of_pairs, strict=True))
        | ({POOLED: reduce(add, of_pairs)} if pairs[1:] else {})
        for of_pairs in zip(*(load_moments(folder / f"{pair}.npz") for pair in pairs), strict=True)
    ]


@analysis(
    Place.CPU,
    writes={"tokens": score_table("tokens")},
    memory_gb=(2, 2),
    minutes=20,
    option="tokens",
    metrics=lambda: metrics_of(TokenMoments),
)
def measure_tokens(identity: Identity, pairs: list[str], moments: Path, tokens: Path) -> None:
    """Its `n` counts tokens."""
    table = identity.new_table()
    for side in (side for side in SIDES if (moments / side).exists()):
        layers = _by_layer(moments / side, pairs)
        last, before_norm = len(layers) - 1, moments / (side + BEFORE_NORM)
        listed = [(number, "", by_pair) for number, by_pair in enumerate(layers)]
        if before_norm.exists():
            listed.append((last, BEFORE_NORM, _by_layer(before_norm, pairs)[0]))
        for number, suffix, by_pair in listed:
            for pair, states in by_pair.items():
                layer = Layer(pair, side, number, number == last, states.count, len(states.mean))
                table.add_layer(layer, suffixed(scores_of(states), suffix))
    table.save(tokens)
