"""What any model must offer, and the batching, pooling and scoring that follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from operator import add
from typing import Any, ClassVar, TypeVar, cast

import numpy as np
import torch
from boltons.iterutils import bucketize

from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.storage.bitext import Pair
from isomt.storage.columns import BEFORE_NORM
from isomt.storage.token_moments import TokenMoments
from isomt.translation.batching import WINDOW, of_like_length
from isomt.translation.fast_cpu import computing_in

UNSCORED = -100
_BATCH_TOKENS = 2048
_ALL = slice(None)
Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Tokens:
    """What one side of the model reads."""

    ids: list[int]
    content: range  # the sentence itself: no tag, prompt or EOS
    pooled_from: int = 0  # a decoder-only model's prompt is not pooled at all

    @property
    def pooled(self) -> range:
        return range(self.pooled_from, len(self.ids))


@dataclass(frozen=True)
class Example:
    encoder: Tokens | None
    decoder: Tokens
    labels: list[int]  # what each decoder position should predict, or UNSCORED
    language: str = ""  # of the target

    def side(self, name: str) -> Tokens:
        tokens: Tokens = getattr(self, name)
        return tokens

    @property
    def length(self) -> int:
        return max(len(self.encoder.ids) if self.encoder else 0, len(self.decoder.ids))

    @property
    def source_length(self) -> int:
        """With any prompt. A decoder-only model reads it before the target."""
        return len(self.encoder.ids) if self.encoder else self.decoder.pooled_from + 1


Batch = tuple[list[int], list[Example]]  # its positions in the input, and its examples


def scored_tokens(examples: list[Example]) -> int:
    return sum(label != UNSCORED for example in examples for label in example.labels)


@dataclass(frozen=True)
class Pass:
    """For each side, one [sentence, position, dimension] tensor a layer, the embeddings first."""

    states: dict[str, list[torch.Tensor]]
    logits: Callable[[], torch.Tensor]
    before_norm: dict[str, torch.Tensor] = field(default_factory=dict)  # of sides that end in one

    def stacks(self) -> Iterator[tuple[str, str, list[torch.Tensor]]]:
        """Each side's layers, and its last before any final norm, with a suffix for their name."""
        yield from ((side, "", layers) for side, layers in self.states.items())
        yield from ((side, BEFORE_NORM, [last]) for side, last in self.before_norm.items())


def longest_translation(source_tokens: int) -> int:
    """Filter 4 allows a ratio of 3, so no sound translation is cut short."""
    return 3 * source_tokens + 10


def _evaluating(method: Method) -> Method:
    """Without gradients, in float32, and on a CPU by the faster library."""

    @wraps(method)
    def run(translator: "Translator", *arguments: Any, **options: Any) -> Any:
        with torch.no_grad(), computing_in(torch.float32, torch.ones(1, device=translator.device)):
            return method(translator, *arguments, **options)

    return cast(Method, run)


class Translator(ABC):
    model: Any
    device: torch.device
    max_positions: int
    vocabulary_size: int
    unknown_ids: tuple[int | None, int | None]
    batches_at_once: ClassVar = {"cpu": 1, "cuda": 1}  # in translating
    time_first = False  # inside its layers, states are [position, sentence, dimension]

    @abstractmethod
    def encode(self, pair: Pair, direction: Direction) -> Example: ...

    @abstractmethod
    def run(self, batch: list[Example]) -> Pass:
        """Teacher-forced, with both sides padded on the right."""

    @abstractmethod
    def generate(self, batch: list[Example], beam: int) -> list[str]: ...

    @abstractmethod
    def decoder_layers(self) -> list[torch.nn.Module]: ...

    def pad(self, rows: list[list[int]], value: int, left: bool = False) -> torch.Tensor:
        width = max(map(len, rows))
        gaps = [[value] * (width - len(row)) for row in rows]
        padded = [gap + row if left else row + gap for gap, row in zip(gaps, rows, strict=True)]
        return torch.tensor(padded, device=self.device)

    def prompt_used(self, direction: Direction) -> str | None:
        """All the text that the model reads around `{source}`, if it is prompted in text."""
        return None

    def stray_share(self) -> float:
        """The share of the model's vocabulary that its tokenizer does not have."""
        return 0.0

    def parameter_counts(self) -> tuple[int, int]:
        """In all, and those that one target language uses."""
        count = sum(weights.numel() for weights in self.model.parameters())
        return count, count

    def start_of(self, example: Example) -> Hashable:
        """Sentences are translated in one batch only where this is the same."""
        return None

    def steps_of_reading(self, batch: list[Example]) -> int:
        """In `generate`, the decoder's passes over a prompt that predict nothing."""
        return 0

    def examples(self, pairs: list[Pair], direction: Direction) -> list[Example]:
        examples = [self.encode(pair, direction) for pair in pairs]
        for row, example in enumerate(examples):
            sides = filter(None, (example.encoder, example.decoder))
            name = f"{direction.pair} sentence {row + 1} ('{pairs[row][0][:50]}')"
            if example.length > self.max_positions:
                raise IsomtError(
                    f"{name} takes {example.length} tokens, and the model allows "
                    f"{self.max_positions}. Split it or remove it."
                )
            if not all(side.content for side in sides):
                raise IsomtError(f"{name} has a side with no tokens for this model. Remove it.")
        return examples

    def batches(self, examples: list[Example], max_sentences: int = 64) -> Iterator[Batch]:
        """Sentences of like length together."""
        lengths = {row: example.length for row, example in enumerate(examples)}
        for rows in of_like_length(lengths, max_sentences, _BATCH_TOKENS):
            yield rows, [examples[row] for row in rows]

    def _rows_to_translate(self, examples: list[Example]) -> Iterator[list[int]]:
        """No reference plays a part, so a stream of the same sources gets the same batches."""
        times = self.batches_at_once[self.device.type]
        rows = range(len(examples))
        for alike in bucketize(
            rows, lambda row: (row // WINDOW, self.start_of(examples[row]))
        ).values():
            lengths = {row: examples[row].source_length for row in alike}
            yield from of_like_length(lengths, times * 64, times * _BATCH_TOKENS)

    @_evaluating
    def total_loss(self, examples: list[Example], share: slice = _ALL) -> float:
        """The negative log-likelihood of the references, in nats, in this share of the batches."""
        total = 0.0
        for _, batch in list(self.batches(examples))[share]:
            labels = self.pad([example.labels for example in batch], UNSCORED).flatten()
            logits = self.run(batch).logits().flatten(0, 1).float()
            total += torch.nn.functional.cross_entropy(logits, labels, reduction="sum").item()
        return total

    def loss(self, examples: list[Example]) -> float:
        """In nats a token."""
        return self.total_loss(examples) / scored_tokens(examples)

    @_evaluating
    def translate(
        self,
        examples: list[Example],
        beam: int,
        between_batches: Callable[[], None] | None = None,
        share: slice = _ALL,
    ) -> list[str]:
        """Those outside this share of the batches are left empty."""
        translations = [""] * len(examples)
        for rows in list(self._rows_to_translate(examples))[share]:
            if between_batches:
                between_batches()
            texts = self.generate([examples[row] for row in rows], beam)
            for row, text in zip(rows, texts, strict=True):
                translations[row] = " ".join(text.split())  # a model can spell a line break
        return translations

    @_evaluating
    def pooled_states(
        self, examples: list[Example], max_sentences: int = 64
    ) -> dict[str, np.ndarray]:
        """Each side and its twins, such as `encoder_content`, as [sentence, layer, dimension]."""
        arrays: dict[str, np.ndarray] = {}
        for rows, batch in self.batches(examples, max_sentences):
            for side, suffix, layers in self.run(batch).stacks():
                read, states = [example.side(side) for example in batch], torch.stack(layers, dim=1)
                spans = {
                    side + suffix: [tokens.pooled for tokens in read],
                    f"{side}_content{suffix}": [tokens.content for tokens in read],
                }
                for name, positions in spans.items():
                    means = _mean_over(states.float(), positions)
                    if name not in arrays:
                        arrays[name] = np.empty((len(examples), *means.shape[1:]), np.float32)
                    arrays[name][rows] = means
        return arrays

    @_evaluating
    def token_moments(self, examples: list[Example]) -> dict[str, list[TokenMoments]]:
        """For each side and layer, of the sentences' own tokens. It holds one batch at a time."""
        moments: dict[str, list[TokenMoments]] = {}
        for _, batch in self.batches(examples):
            for side, suffix, layers in self.run(batch).stacks():
                name, spans = side + suffix, [example.side(side).content for example in batch]
                new = [TokenMoments.of(_states_within(layer, spans)) for layer in layers]
                moments[name] = list(map(add, moments[name], new)) if name in moments else new
        return moments


def _mean_over(states: torch.Tensor, spans: list[range]) -> np.ndarray:
    means = [
        sentence[:, span.start : span.stop].mean(dim=1)
        for sentence, span in zip(states, spans, strict=True)
    ]
    return np.asarray(torch.stack(means).cpu().numpy())


def _states_within(layer: torch.Tensor, spans: list[range]) -> np.ndarray:
    spanned = [
        sentence[span.start : span.stop] for sentence, span in zip(layer, spans, strict=True)
    ]
    return np.asarray(torch.cat(spanned).float().cpu().numpy())
