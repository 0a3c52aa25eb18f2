"""How fast a GPU, or one core of a CPU like this machine's, trains and embeds."""

from dataclasses import dataclass

from isomt.jobs import processor
from isomt.translation.catalogue import stock_catalogue
from isomt.translation.training.settings import Training

_GPU_TOKENS_A_SECOND, _GPU_PAIRS_A_SECOND = 50_000, 1500
# Fitted to docs/benchmarks.md: in bf16, and in float32.
_CORE_FLOPS = {True: 260e9, False: 80e9}
_CORE_PAIRS_A_SECOND = {True: 78, False: 24}
_SECONDS_A_STATE = 6e-8  # for each number in a layer's states, all but the products
_FITTED_PAIRS_A_SECOND = 1000


@dataclass(frozen=True)
class Sizes:
    width: int
    inner: int  # of a feed-forward block
    encoder_layers: int
    decoder_layers: int

    @classmethod
    def of(cls, training: Training) -> "Sizes":
        """Those of transformer base, where neither the architecture nor the options say."""
        named = stock_catalogue()["architectures"].get(training.arch, {}) | training.options

        def size(key: str, default: int) -> int:
            return int(named.get(f"encoder_{key}", named.get(f"decoder_{key}", default)))

        depth = int(named.get("decoder_layers", 6))
        return cls(size("embed_dim", 512), size("ffn_embed_dim", 2048), size("layers", 6), depth)

    @property
    def layers(self) -> int:
        return self.encoder_layers + self.decoder_layers

    def parameters(self, vocabulary: int) -> int:
        """With one matrix of embeddings."""
        attentions = self.encoder_layers + 2 * self.decoder_layers
        return self.width * (
            4 * attentions * self.width + 2 * self.layers * self.inner + vocabulary
        )


@dataclass(frozen=True)
class Speeds:
    device: str
    mixed_precision: bool = True

    @property
    def unit(self) -> str:
        return "GPU hours" if self.device == "cuda" else "CPU hours"

    @property
    def _in_bf16(self) -> bool:
        return self.mixed_precision and processor.has_bf16()

    def tokens_a_second(self, training: Training, vocabulary: int) -> float:
        if self.device == "cuda":
            return _GPU_TOKENS_A_SECOND
        sizes = Sizes.of(training)
        products = 6 * sizes.parameters(vocabulary) / _CORE_FLOPS[self._in_bf16]
        return 1 / (products + _SECONDS_A_STATE * sizes.layers * sizes.width)

    def pairs_a_second(self, is_fitted: bool) -> float:
        if self.device == "cuda":
            return _GPU_PAIRS_A_SECOND
        return _FITTED_PAIRS_A_SECOND if is_fitted else _CORE_PAIRS_A_SECOND[self._in_bf16]

    @property
    def assumption(self) -> str:
        if self.device == "cuda":
            return (
                f"a GPU that trains on {_GPU_TOKENS_A_SECOND:,} tokens and embeds "
                f"{_GPU_PAIRS_A_SECOND:,} pairs a second (guesses, not measurements)"
            )
        kind = "in bf16, which this CPU has" if self._in_bf16 else "in float32"
        return f"one current core for each model, {kind}; an older one may take twice as long"
