"""A folder that holds one finished model: one of a study's `models/`, or an export.

Its card.json names the model's files, and says how to load it and how to ask for each pair.
"""

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from isomt.errors import IsomtError
from isomt.specs import Direction, Json, target_of
from isomt.storage.files import read_json, require_format, write_json
from isomt.storage.left_out import reason_in
from isomt.translation.model_files import ModelCard, ModelFiles, weights_digest

CARD = "card.json"
FORMAT_VERSION = 1
_WAY_OUT = "Run its study to the end."


@dataclass(frozen=True)
class StoredModel:
    model: ModelFiles
    directions: list[Direction]
    beam: int
    shape: Json  # of a fairseq model: what a recipe that starts from it must have too
    digests: list[str]  # of its files, where they lie outside the folder and so may change

    def write(self, folder: Path) -> None:
        card = self.model.card
        if card.user_code:  # only its user may say where that code is
            card = replace(card, user_code=replace(card.user_code, folder=""))
        files = [os.path.relpath(path, folder) for path in self.model.files]
        fields = asdict(self) | {"model": {"files": files, "card": asdict(card)}}
        write_json(folder / CARD, {"format_version": FORMAT_VERSION, **fields})

    @classmethod
    def open(cls, folder: Path) -> "StoredModel":
        if not (folder / CARD).is_file():
            if (folder / "model.json").exists():
                raise IsomtError(f"{folder} has no {CARD} yet. {_WAY_OUT}")
            inside = [str(card.parent) for card in sorted(folder.glob(f"**/seed*/{CARD}"))]
            raise IsomtError(
                f"{folder} is no model's folder, since it has no {CARD}. Name one that `isomt "
                f"export` wrote, or one such as {(inside or ['results/NAME/models/.../seed1'])[0]}."
            )
        if reason := reason_in(folder / CARD):
            raise IsomtError(f"{folder} holds no model: {reason}")
        fields = read_json(folder / CARD, _WAY_OUT)
        require_format(folder / CARD, fields["format_version"], FORMAT_VERSION)
        files = fields["model"]["files"]
        fields["model"]["files"] = [os.path.normpath(folder / name) for name in files]
        return TypeAdapter(cls).validate_python(fields)

    def require_as_described(self) -> None:
        """A run that stopped midway may have left a new vocabulary beside old weights."""
        for path in self.model.files:
            if not path.exists():
                raise IsomtError(f"{path} is gone. Restore it, or export the model again.")
        for path, digest in zip(self.model.files, self.digests, strict=False):
            if weights_digest(path) != digest:
                raise IsomtError(f"{path} has changed since the model was finished. {_WAY_OUT}")

    @property
    def pairs(self) -> list[str]:
        return [direction.pair for direction in self.directions]

    @property
    def is_tagged(self) -> bool:
        return any(direction.source_tag for direction in self.directions)

    def introduction(self, other_ways: str) -> str:
        """The README of its export."""
        return (
            f"# A translation model from isomt\n\nIt translates {', '.join(self.pairs)}. "
            f"With isomt, in this folder:\n\n"
            f"    isomt translate . --to {target_of(self.pairs[0])} < input.txt"
            f"\n\n{other_ways.strip()}\n"
        )


def describe_model(
    files: list[Path],
    card: ModelCard,
    directions: list[Direction],
    beam: int,
    shape: Json,
    output: Path,
) -> None:
    digests = [str(weights_digest(path)) for path in files]
    StoredModel(ModelFiles(files, card), directions, beam, shape, digests).write(output.parent)
