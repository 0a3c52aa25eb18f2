"""The words that a recipe may use, as plain data, so that the planner can check without fairseq.

catalogue.json holds fairseq's own; `make reference` writes it.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from isomt.errors import unknown
from isomt.specs import Json, Option
from isomt.storage.files import read_json

FILE = Path(__file__).with_suffix(".json")
DEFAULT_OPTIONS: dict[str, Option] = {"optimizer": "adam", "lr_scheduler": "inverse_sqrt"}


@cache
def stock_catalogue() -> Json:
    catalogue: Json = read_json(FILE)
    return catalogue


def recipe_faults(
    catalogue: Json, arch: str, options: dict[str, Option], language_layers: list[int]
) -> Iterator[str]:
    """Each as `key: what is wrong`."""
    if arch not in catalogue["architectures"]:
        yield f"arch: {unknown('architecture', arch, catalogue['architectures'])}"
        return
    architecture = catalogue["architectures"][arch]
    valid = {*DEFAULT_OPTIONS, *catalogue["models"][architecture["model"]].split()}
    for kind, default in DEFAULT_OPTIONS.items():
        if (chosen := options.get(kind, default)) not in catalogue[kind]:
            yield f"options.{kind}: {unknown(kind, chosen, catalogue[kind])}"
            return
        valid.update(catalogue[kind][chosen].split())
    for key in sorted(options.keys() - valid):
        yield f"options.{key}: {unknown('option', key, valid)}"
    depth = options.get("decoder_layers", architecture["decoder_layers"])
    if language_layers and str(depth).isdigit() and max(language_layers) > int(depth):
        yield (
            f"language_layers: there is no layer {max(language_layers)}; "
            f"the decoder's are 1 to {depth}"
        )
