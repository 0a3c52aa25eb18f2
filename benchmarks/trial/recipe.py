"""The Multi30k group's models, with the `iwslt` recipe of config/config.yaml.

The recipe is spelt out, since the config's reader needs libraries that the host lacks. A test
holds the two equal.
"""

from dataclasses import dataclass, replace

from isomt.corpus.preparing.settings import VocabularySpec
from isomt.specs import Direction, target_of
from isomt.translation.training.settings import Schedule, Training

PAIRS = ["en-de", "en-cs"]
SELECT_BY, BEAM = "bleu", 5

_REHEARSED_SIZES = {"layers": 1, "embed_dim": 32, "ffn_embed_dim": 64}
_REHEARSED_TRAINING = {
    "options": {
        f"{side}_{key}": size
        for side in ("encoder", "decoder")
        for key, size in _REHEARSED_SIZES.items()
    },
    "dropout": 0.1,
    "lr": 0.01,
    "warmup_updates": 30,
    "batch_tokens": 512,
    "update_tokens": 512,
    "max_epochs": 4,
}
_REHEARSED_VOCABULARY = 800


@dataclass(frozen=True)
class Model:
    name: str
    pairs: list[str]

    @property
    def is_multi(self) -> bool:
        return len(self.pairs) > 1

    def direction(self, pair: str) -> Direction:
        return Direction(pair, source_tag=f"<2{target_of(pair)}>" if self.is_multi else None)

    def vocabulary(self, rehearse: bool) -> VocabularySpec:
        # As in the workflow, a bi vocabulary reserves the two tags that a control would use.
        endings = [""] if self.is_multi else ["", ":second"]
        size = 32_000 if self.is_multi else 16_000
        return VocabularySpec(
            size=_REHEARSED_VOCABULARY if rehearse else size,
            type="unigram",
            character_coverage=0.9995,
            byte_fallback=True,
            normalization="identity",
            max_sentences=400_000,
            tags=sorted(f"<2{target_of(pair)}{end}>" for pair in self.pairs for end in endings),
        )

    def training(self, rehearse: bool) -> Training:
        training = Training(
            arch="transformer_iwslt_de_en",
            options={},
            dropout=0.3,
            weight_decay=1e-4,
            lr=5e-4,
            warmup_updates=4000,
            label_smoothing=0.1,
            clip_norm=0,
            batch_tokens=4096,
            update_tokens=4096,
            max_positions=1024,
            max_epochs=80,
            max_updates=None,
            validation=Schedule(every_epochs=1, every_updates=None, beam=BEAM),
            snapshots=[250, 1000, 4000, 16_000, 64_000],
            temperature=1,
            seed=1,
            tokenizers=dict.fromkeys(self.pairs, "13a"),
        )
        return replace(training, **_REHEARSED_TRAINING) if rehearse else training


MODELS = [*(Model(f"bi.{pair}", [pair]) for pair in PAIRS), Model("multi", PAIRS)]
