"""One of our models as a folder that stands alone, for isomt and for stock fairseq."""

from dataclasses import replace
from pathlib import Path

from omegaconf import OmegaConf
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from isomt.specs import Json
from isomt.storage.files import copy, whole_file, write_text
from isomt.translation import checkpoints
from isomt.translation.fairseq_models.arguments import as_config
from isomt.translation.model_files import ModelFiles
from isomt.translation.stored_model import StoredModel

_NAMES = ("checkpoint.pt", "sentencepiece.model", "dict.txt")
_WORD_START = "▁"
_WITH_FAIRSEQ = """With fairseq 0.12, where the translations are the lines that start with D-:

    fairseq-interactive fairseq --path checkpoint.pt -s source -t target --beam {beam} \\
        --bpe sentencepiece --sentencepiece-model fairseq/sentencepiece.model < input.txt
"""
_TAGS = "\nFor fairseq, start each line with its target's tag and a space. The tags are {tags}."
_WITHOUT_FAIRSEQ = "Stock fairseq cannot translate with it, since its recipe has `{key}`."


def _with_plain_settings(state: Json) -> Json:
    """Since PyTorch 2.6, fairseq loads no checkpoint that holds a Namespace."""
    arguments = state.pop("args", None)
    if arguments is None:  # it is an export already
        return state
    config = as_config(arguments)
    config.model = None
    settings = OmegaConf.to_container(config, enum_to_str=True)
    model = {key: value for key, value in vars(arguments).items() if value is not None}
    return state | {"cfg": settings | {"model": model | {"_name": arguments.arch}}}


def _write_for_fairseq(folder: Path, tags: list[str]) -> None:
    """Our tags can never be typed. In these copies of the vocabulary each is a word."""
    vocabulary = ModelProto.FromString((folder / _NAMES[1]).read_bytes())
    for piece in vocabulary.pieces:
        if piece.piece in tags:
            piece.piece, piece.type = _WORD_START + piece.piece, piece.USER_DEFINED
    with whole_file(folder / "fairseq" / _NAMES[1]) as file:
        file.write(vocabulary.SerializeToString())
    entries = (folder / _NAMES[2]).read_text("utf-8").split("\n")
    typed = (_WORD_START * (entry.split(" ")[0] in tags) + entry for entry in entries)
    write_text(folder / "fairseq/dict.source.txt", "\n".join(typed))
    copy(folder / "fairseq/dict.source.txt", folder / "fairseq/dict.target.txt")


def _what_fairseq_lacks(stored: StoredModel) -> str | None:
    shape = stored.shape
    lacking = {
        "user_dir": stored.model.card.user_code,
        "language_layers": shape.get("language_layers"),
        "cipher": shape.get("cipher"),
        f"tag: {shape['tag']}": shape["tag"] != "source",
        f"arch: {shape['arch']}": shape["arch"].startswith("transformer_lm"),
    }
    return next((key for key, is_used in lacking.items() if is_used), None)


def export(stored: StoredModel, folder: Path) -> None:
    checkpoint, *vocabulary = stored.model.files
    files = [folder / name for name in _NAMES]
    for original, copied in zip(vocabulary, files[1:], strict=True):
        copy(original, copied)
    if key := _what_fairseq_lacks(stored):
        copy(checkpoint, files[0])
        with_fairseq = _WITHOUT_FAIRSEQ.format(key=key)
    else:
        checkpoints.save(files[0], _with_plain_settings(checkpoints.load(checkpoint)))
        tags = sorted({direction.source_tag or "" for direction in stored.directions} - {""})
        _write_for_fairseq(folder, tags)
        with_fairseq = _WITH_FAIRSEQ.format(beam=stored.beam)
        with_fairseq += _TAGS.format(tags=", ".join(f"`{tag}`" for tag in tags)) if tags else ""
    replace(stored, model=ModelFiles(files, stored.model.card), digests=[]).write(folder)
    write_text(folder / "README.md", stored.introduction(with_fairseq))
