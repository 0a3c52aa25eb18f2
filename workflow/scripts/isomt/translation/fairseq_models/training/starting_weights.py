"""One of our models' weights, for a model whose vocabulary may have more pieces at its end."""

import re
from pathlib import Path
from typing import Any

import torch

from isomt.errors import IsomtError
from isomt.translation import checkpoints
from isomt.translation.fairseq_models.subwords import Subwords

_BY_PIECE = ("embed_tokens.weight", "output_projection.weight")
_OF_A_LANGUAGE = re.compile(r"\.copies\.\d+")


def _spellings(old: Subwords, new: Subwords) -> list[list[int]]:
    """Each new piece in the old ones. What those cannot spell, such as a tag, gets them all."""
    spelt = []
    for piece in new.dictionary.symbols[len(old.dictionary) :]:
        is_tag = new.processor.is_control(new.processor.piece_to_id(piece))
        ids = [] if is_tag else old.encode(piece.replace("▁", " "))
        if ids[1:] and not piece.startswith("▁") and old.dictionary[ids[0]] == "▁":
            ids = ids[1:]
        spelt.append([token for token in ids if token != old.dictionary.unk()])
    return spelt


def _extended(rows: torch.Tensor, spellings: list[list[int]]) -> torch.Tensor:
    """A little noise parts the pieces that would otherwise start equal."""
    if not spellings:
        return rows
    means = torch.stack([rows[ids or slice(None)].mean(dim=0) for ids in spellings])
    return torch.cat([rows, means + 0.1 * rows.std() * torch.randn_like(means)])


def load_into(model: Any, files: list[Path], subwords: Subwords) -> None:
    checkpoint, sentencepiece, dictionary = files
    stored = checkpoints.load(checkpoint)["model"]
    spellings = _spellings(Subwords.load(sentencepiece, dictionary, []), subwords)
    try:
        weights = {name: stored[_OF_A_LANGUAGE.sub("", name)] for name in model.state_dict()}
        for name in (name for name in weights if name.endswith(_BY_PIECE)):
            weights[name] = _extended(weights[name], spellings)
        model.load_state_dict(weights)
    except (KeyError, RuntimeError) as error:
        raise IsomtError(f"init_from: {checkpoint} does not fit the recipe: {error}") from None
