"""From a checkpoint and its vocabularies to the family that runs it."""

from pathlib import Path

from isomt.errors import IsomtError, unknown
from isomt.specs import Json
from isomt.translation import checkpoints
from isomt.translation.fairseq_models.arguments import make_task
from isomt.translation.fairseq_models.family import (
    FairseqFamily,
    architecture_in,
    architectures,
    families,
)
from isomt.translation.fairseq_models.subwords import Subwords
from isomt.translation.fairseq_models.user_code import import_user_code, require_same_as_trained
from isomt.translation.fairseq_models.wiring import Wiring
from isomt.translation.model_files import ModelCard


def _model_settings(state: Json, path: Path) -> Json:
    everything = checkpoints.plain(state.get("cfg") or {})
    settings = everything.get("model") or checkpoints.plain(state.get("args"))
    if not settings or "model" not in state:
        raise IsomtError(f"{path} holds no fairseq model with its settings.")
    if {**settings, **(everything.get("task") or {})}.get("lang_tok_replacing_bos_eos"):
        raise IsomtError(f"{path} has tags in place of EOS (as mBART has), which is not supported.")
    return dict(settings)


def _family_of(settings: Json, path: Path) -> type[FairseqFamily]:
    for family in families():
        if family.recognises(settings):
            return family
    raise IsomtError(
        f"{path}: {unknown('architecture', architecture_in(settings), architectures())}"
    )


def _require_embeddings(state: Json, side: str, subwords: Subwords, setting: str) -> None:
    embeddings = state.get("model", {}).get(f"{side}.embed_tokens.weight")
    if embeddings is not None and len(embeddings) != len(subwords.dictionary):
        raise IsomtError(
            f"{setting}: the {side} has {len(embeddings)} embeddings, but its "
            f"dictionary, languages and extra_symbols make {len(subwords.dictionary)}. "
            "Give the dictionary and the whole language list that it was trained with."
        )


def load(card: ModelCard, files: dict[str, Path], device: str) -> FairseqFamily:
    symbols, path = card.language_tags + card.extra_symbols, files["checkpoint"]
    source = Subwords.load(files["sentencepiece"], files["dictionary"], symbols)
    target = Subwords.load(
        files.get("target_sentencepiece", files["sentencepiece"]),
        files.get("target_dictionary", files["dictionary"]),
        symbols,
    )
    import_user_code(card.user_code)
    state = checkpoints.load(path)
    settings = _model_settings(state, path)
    require_same_as_trained(card.user_code, settings)
    wiring, source, target = Wiring.of(settings, source, target)
    _require_embeddings(state, "encoder", source, card.setting)
    _require_embeddings(state, "decoder", target, card.setting)
    family = _family_of(settings, path)
    model = family.rebuild(settings, make_task(source.dictionary, target.dictionary))
    try:
        model.load_state_dict(state["model"], strict=True)
    except RuntimeError as error:
        raise IsomtError(f"{path} is no plain fairseq {family.name}: {error}") from None
    return family(model.float().eval().to(device), source, target, wiring)
