"""The words that a recipe may use, as plain data, so that the planner can check without fairseq.

catalogue.json holds fairseq's own; `make reference` writes it.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from isomt.errors import unknown
from isomt.specs import Json
from isomt.storage.files import read_json
from isomt.translation.training.settings import Option, Training

FILE = Path(__file__).with_suffix(".json")
DEFAULT_OPTIONS: dict[str, Option] = {"optimizer": "adam", "lr_scheduler": "inverse_sqrt"}


@cache
def stock_catalogue() -> Json:
    catalogue: Json = read_json(FILE)
    return catalogue


@cache
def stock_options() -> set[str]:
    listed = (stock_catalogue()[kind].values() for kind in ("models", *DEFAULT_OPTIONS))
    return {option for of_kind in listed for words in of_kind for option in words.split()}


def decoder_options(arch: str) -> dict[str, Option]:
    """What a named architecture sets for its decoder, as options. Nothing for a user's own."""
    settings = stock_catalogue()["architectures"].get(arch, {})
    return {key: value for key, value in settings.items() if key != "model"}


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
    for fault in missing_layers(catalogue, arch, options, language_layers):
        yield f"language_layers: {fault}"


def no_such_layer(number: int, depth: int) -> str:
    return f"there is no layer {number}; the decoder's are 1 to {depth}"


def missing_layers(
    catalogue: Json, arch: str, options: dict[str, Option], layers: list[int]
) -> list[str]:
    depth = options.get("decoder_layers", catalogue["architectures"][arch]["decoder_layers"])
    if not isinstance(depth, int):  # which fairseq's parser refuses, or reads as a number
        depth = int(depth) if str(depth).isdigit() else max(layers, default=0)
    return [no_such_layer(number, depth) for number in layers if number > depth]


def shape_of(training: Training) -> Json:
    """What weights that are to fit it must agree on, as keys of a recipe."""
    catalogue = stock_catalogue()
    of_updates = " ".join(words for kind in DEFAULT_OPTIONS for words in catalogue[kind].values())
    free = {*DEFAULT_OPTIONS, *of_updates.split()}
    shape: Json = {"arch": training.arch} | {
        f"options.{key}": value
        for key, value in training.options.items()
        if key not in free and "drop" not in key
    }
    if any(value and key.endswith("learned_pos") for key, value in training.options.items()):
        shape["max_positions"] = training.max_positions
    further = {"language_layers": training.language_layers, "cipher": training.cipher_tag}
    return shape | {"tag": training.tag} | {key: value for key, value in further.items() if value}
