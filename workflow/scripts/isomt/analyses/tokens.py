"""The geometry of token states, from their moments."""

from functools import reduce
from operator import add
from pathlib import Path

from isomt.analyses import Output, Place, analysis, score_table
from isomt.analyses.score_tables import Identity
from isomt.geometry.layers import Layer
from isomt.geometry.metrics import metrics_of, scores_of
from isomt.specs import Direction
from isomt.storage.bitext import read_pairs
from isomt.storage.columns import POOLED
from isomt.storage.features import SIDES
from isomt.storage.files import whole_folder
from isomt.storage.token_moments import TokenMoments, load_moments, save_moments
from isomt.translation.model_files import ModelFiles


@analysis(
    Place.MODEL,
    writes={"moments": Output("token-moments/{evaluation}")},
    memory_gb=(8, 3),
    minutes=(60, 10),
    version=1,
)
def dump_token_moments(
    model: ModelFiles,
    directions: list[Direction],
    evaluation_sets: list[Path],
    moments: Path,
    device: str = "cpu",
) -> None:
    """Of every layer, as MOMENTS/SIDE/PAIR.npz."""
    translator = model.load(device)
    with whole_folder(moments) as folder:
        for direction, path in zip(directions, evaluation_sets, strict=True):
            examples = translator.examples(list(read_pairs(path)), direction)
            for side, layers in translator.token_moments(examples).items():
                save_moments(folder / side / f"{direction.pair}.npz", layers)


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
        by_pair = [load_moments(moments / side / f"{pair}.npz") for pair in pairs]
        for number, of_pairs in enumerate(zip(*by_pair, strict=True)):
            pooled = {POOLED: reduce(add, of_pairs)} if len(pairs) > 1 else {}
            for pair, states in (dict(zip(pairs, of_pairs, strict=True)) | pooled).items():
                is_final = number == len(by_pair[0]) - 1
                layer = Layer(pair, side, number, is_final, states.count, len(states.mean))
                table.add_layer(layer, scores_of(states))
    table.save(tokens)
