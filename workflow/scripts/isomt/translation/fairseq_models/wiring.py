"""Which ids a model reads and predicts for a pair: where its tag goes, and the cipher.

The binaries always hold the tag before the source, so every wiring trains on the same batches.
A checkpoint's settings record the wiring.
"""

from dataclasses import dataclass

import numpy as np

from isomt.specs import Json
from isomt.translation.fairseq_models.subwords import EOS, PAD, Subwords
from isomt.translation.training.settings import Training


@dataclass(frozen=True)
class Wiring:
    tag: str = "source"
    cipher_tag: int | None = None
    cipher_shift: int = 0  # from a token to its copy

    @staticmethod
    def settings_of(training: Training) -> Json:
        moved = {"isomt_tag": training.tag} if training.tag != "source" else {}
        return moved | ({"isomt_cipher_tag": training.cipher_tag} if training.cipher_tag else {})

    @classmethod
    def of(
        cls, settings: Json, source: Subwords, target: Subwords
    ) -> tuple["Wiring", Subwords, Subwords]:
        """With the vocabularies that it needs."""
        tag = settings.get("isomt_tag", "source")
        if "isomt_cipher_tag" not in settings:
            return cls(tag), source, target
        joint = target.doubled()
        (cipher_tag,) = joint.tag(settings["isomt_cipher_tag"])
        return cls(tag, cipher_tag, joint.copies), joint, joint

    def arrange(
        self, sources: np.ndarray, targets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The encoder's input, the decoder's, and the labels. Sources are padded on the left."""
        first_tokens = np.arange(len(sources)), (sources == PAD).sum(axis=1)
        tags = sources[first_tokens]
        if self.cipher_tag is not None:
            is_ciphered = (tags == self.cipher_tag)[:, None] & (targets > EOS)
            targets = targets + self.cipher_shift * is_ciphered
        previous = np.roll(targets, 1, axis=1)
        previous[:, 0] = EOS if self.tag == "source" else tags
        previous[targets == PAD] = PAD
        if self.tag == "decoder":
            sources = sources.copy()
            sources[first_tokens] = PAD
            sources = np.ascontiguousarray(sources[:, 1:])
        return sources, previous, targets
