"""For each claim: what its effect is, where to see it, and what a study needs to test it."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Note:
    measure: str
    shown_in: tuple[str, ...] = ("figure gaps", "table intervals")
    needs: str = "a bilingual and a multilingual model that have this side"
    unit: str = "debiased IsoScore"


def _last(side: str, difference: str) -> str:
    return f"{difference}, at the last {side} layer"


_SCALES = "two experiments that train on different amounts of one corpus, with a seed in common"
_MULTIPARALLEL = "an experiment with multiparallel: true"
_RELATED = f"{_MULTIPARALLEL}, and a group whose targets share a script"
_BOTH_KINDS = f"{_RELATED} beside one whose targets have several"
_POOLING = Note(
    "", ("figure separation", "table intervals"), "a model of several pairs that has this side"
)
_LAYERS = Note("", ("figure layers",), "a multilingual decoder of at least two layers")
_AT_SCALE = Note("", ("table intervals",), _SCALES)
_AUDIT = Note("", ("audit",), "models that are trained here")
_OF_THE_PAIR = "one pair - all pairs pooled"

ABOUT = {
    "vocabulary_overlap": replace(
        _AUDIT, measure="the least overlap, less the bound", unit="of the vocabulary"
    ),
    "similar_tokenisation": replace(
        _AUDIT, measure="the bound, less the largest difference", unit="of bi's target tokens"
    ),
    "decoder_isoscore": Note(_last("decoder", "bi - multi")),
    "decoder_id": Note(
        _last("decoder", "bi - multi"),
        ("figure thresholds", "table intervals"),
        unit="ID (share of dimensions)",
    ),
    "decoder_spectrum": Note(
        _last("decoder", "bi - multi"),
        ("figure spectrum",),
        unit="mean singular value over the largest",
    ),
    "encoder_isoscore": Note(_last("encoder", "multi - bi")),
    "loss_exceeds_gain": Note(
        "the weaker of the encoder's gain, and the decoder's loss less that gain, at the last "
        "layers"
    ),
    "encoder_shared": replace(
        _POOLING, measure=_last("encoder", f"the margin, less the size of {_OF_THE_PAIR}")
    ),
    **{
        f"scale_{pooled}{side}": replace(_AT_SCALE, measure=_last(side, "smaller - larger scale"))
        for pooled in ("", "pooled_")
        for side in ("decoder", "encoder")
    },
    "interference_at_scale": replace(_AT_SCALE, measure="bi - multi", unit="BLEU"),
    "transfer_when_small": replace(_AT_SCALE, measure="multi - bi", unit="BLEU"),
    "multiparallel_encoder": Note(
        _last("encoder", "multi - bi"), needs=f"{_MULTIPARALLEL}, and a group with one source"
    ),
    "related_decoder": Note(_last("decoder", "multi - bi"), needs=_RELATED),
    "related_gap": Note(
        _last("decoder", "bi - multi for two scripts, less that for one"), needs=_BOTH_KINDS
    ),
    "decoder_separation": replace(_POOLING, measure=_last("decoder", _OF_THE_PAIR)),
    "separation_is_decoders": replace(
        _POOLING, measure=f"{_OF_THE_PAIR}, the last decoder layer's less the last encoder layer's"
    ),
    "language_directions": replace(
        _POOLING,
        measure=_last("decoder", "centred - as it is, pooled"),
        shown_in=("figure explanation", "table explanation"),
    ),
    "related_separation": replace(
        _POOLING,
        measure=_last("decoder", f"{_OF_THE_PAIR} for two scripts, less that for one"),
        needs=_BOTH_KINDS,
    ),
    "layers_by_language": replace(
        _LAYERS, measure="the last decoder layer - layer 1; the embeddings (0) do not count"
    ),
    "layers_pooled": replace(
        _LAYERS,
        measure="the margin, less the rise from decoder layer 1 to the last",
        needs=f"{_LAYERS.needs}, with several pairs",
    ),
}
