"""Models of the demo's, Multi30k's and the paper's sizes, each with a corpus to train on."""

from dataclasses import dataclass, replace
from pathlib import Path

from isomt.corpus.preparing.binaries import binarise_pair
from isomt.corpus.preparing.settings import VocabularySpec
from isomt.corpus.preparing.vocabulary import train_vocabulary
from isomt.storage import bitext
from isomt.translation.training.settings import Schedule, Training
from synthetic_text import captions, synthetic_pairs

_TAGS = {"ru": "<2ru>", "zh": "<2zh>"}
_DEV_PAIRS = 8


@dataclass(frozen=True)
class Setup:
    training: Training
    vocabulary: int
    pairs: int  # for each target
    updates_on_a_cpu: int
    is_of_captions: bool = False  # short sentences in one pair, as in Multi30k


_BASE = Training(
    arch="transformer",
    options={},
    dropout=0.1,
    weight_decay=0,
    lr=5e-4,
    warmup_updates=200,  # not the paper's 4,000, in which so short a run would learn nothing
    label_smoothing=0.1,
    clip_norm=0,
    batch_tokens=4000,
    update_tokens=32_000,
    max_positions=1024,
    max_epochs=None,
    max_updates=None,
    validation=Schedule(None, None, 1),  # only at the end
    snapshots=[],
    temperature=1,
    seed=1,
    tokenizers={"en-ru": "13a", "en-zh": "zh"},
)
_IWSLT = replace(
    _BASE,
    arch="transformer_iwslt_de_en",
    dropout=0.3,
    weight_decay=1e-4,
    batch_tokens=4096,
    update_tokens=4096,
)
_DEMO_SIZES = {
    "layers": 2,
    "embed_dim": 64,
    "ffn_embed_dim": 256,
    "attention_heads": 4,
    "normalize_before": True,
}
_DEMO = replace(
    _BASE,
    options={
        f"{side}_{key}": size
        for side in ("encoder", "decoder")
        for key, size in _DEMO_SIZES.items()
    },
    dropout=0,
    lr=0.006,
    warmup_updates=200,
    clip_norm=1,
    batch_tokens=800,
    update_tokens=800,
)
_MULTI30K = replace(
    _DEMO,
    options=_DEMO.options
    | {f"{side}_embed_dim": 128 for side in ("encoder", "decoder")}
    | {"encoder_layers": 3},
    dropout=0.1,
    lr=0.003,
    batch_tokens=2000,
    update_tokens=2000,
    tokenizers={"en-ru": "13a"},
)
SETUPS = {
    "multi30k": Setup(_MULTI30K, 3000, pairs=29_000, updates_on_a_cpu=180, is_of_captions=True),
    "demo": Setup(_DEMO, vocabulary=4000, pairs=10_000, updates_on_a_cpu=600),
    "iwslt": Setup(_IWSLT, vocabulary=32_000, pairs=50_000, updates_on_a_cpu=6),
    "base": Setup(_BASE, vocabulary=32_000, pairs=150_000, updates_on_a_cpu=6),
}


def prepare(setup: Setup, folder: Path) -> tuple[list[Path], Path]:
    """Each pair's binaries, and their SentencePiece model."""
    tags = {target: _TAGS[target] for target in setup.training.target_languages}
    texts = {target: folder / f"train.{target}" for target in tags}
    for target, path in texts.items():
        text = captions("train", target) if setup.is_of_captions else None
        bitext.write_pairs(path, (text or [*synthetic_pairs(target, setup.pairs)])[: setup.pairs])
        bitext.write_pairs(folder / f"dev.{target}", synthetic_pairs(target, _DEV_PAIRS))
    sentencepiece, dictionary = folder / "sentencepiece.model", folder / "dict.txt"
    spec = VocabularySpec(
        setup.vocabulary, "bpe", 0.998, True, "identity", 40_000, [*tags.values()]
    )
    train_vocabulary([*texts.values()], spec, "the size", folder, sentencepiece, dictionary)
    binaries = [folder / f"en-{target}" for target in tags]
    for (target, tag), output in zip(tags.items(), binaries, strict=True):
        dev = folder / f"dev.{target}"
        binarise_pair(output.name, texts[target], dev, [], sentencepiece, [tag], output)
    return binaries, sentencepiece
