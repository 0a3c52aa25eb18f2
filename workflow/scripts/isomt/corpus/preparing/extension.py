"""A starting model's vocabulary, with further tags and pieces after its own."""

from pathlib import Path
from typing import Any

from isomt.storage.files import whole_file


def _read(model: Path) -> Any:
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    return ModelProto.FromString(model.read_bytes())


def options_like(start: Path) -> dict[str, str]:
    """SentencePiece's options, for pieces that are to go with the start's."""
    vocabulary = _read(start)
    algorithm = vocabulary.trainer_spec.ModelType.Name(vocabulary.trainer_spec.model_type)
    return {
        "model_type": algorithm.lower(),
        "normalization_rule_name": vocabulary.normalizer_spec.name,
    }


def extend(start: Path, tags: list[str], addition: Path | None, output: Path) -> None:
    vocabulary = _read(start)
    known, kinds = {piece.piece for piece in vocabulary.pieces}, type(vocabulary.pieces[0])
    # BPE's scores are ranks. Below the start's, the new merges come after all of its own.
    is_ranked = options_like(start)["model_type"] == "bpe"
    lowest = min(piece.score for piece in vocabulary.pieces) - 1 if is_ranked else 0
    new = [kinds(piece=tag, score=0, type=kinds.CONTROL) for tag in tags]
    new += [
        kinds(piece=piece.piece, score=piece.score + lowest, type=kinds.NORMAL)
        for piece in (_read(addition).pieces if addition else [])
        if piece.type == kinds.NORMAL
    ]
    vocabulary.pieces.extend(piece for piece in new if piece.piece not in known)
    with whole_file(output) as file:
        file.write(vocabulary.SerializeToString())
