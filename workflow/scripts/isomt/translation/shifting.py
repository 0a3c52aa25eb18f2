"""A model with one vector added to the output of a decoder layer."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np
import torch

from isomt.specs import Direction
from isomt.storage.bitext import Pair
from isomt.translation.translator import UNSCORED, Example, Pass, Translator

ByLanguage = dict[str, torch.Tensor]
Change = Callable[[torch.Tensor], torch.Tensor]  # of [sentence, position, dimension]


@contextmanager
def _changing(translator: Translator, layer: int, change: Change) -> Iterator[None]:
    def hook(module: torch.nn.Module, inputs: Any, output: Any) -> Any:
        states = output[0] if isinstance(output, tuple) else output
        if translator.time_first:
            states = change(states.transpose(0, 1)).transpose(0, 1)
        else:
            states = change(states)
        return (states, *output[1:]) if isinstance(output, tuple) else states

    with translator.decoder_layers()[layer - 1].register_forward_hook(hook):
        yield


@torch.no_grad()
def mean_output(translator: Translator, layer: int, examples: list[Example]) -> torch.Tensor:
    """Over the targets' own tokens, and before any final norm."""
    outputs, sums = [], []

    def record(states: torch.Tensor) -> torch.Tensor:
        outputs.append(states)
        return states

    with _changing(translator, layer, record):
        for _, batch in translator.batches(examples):
            translator.run(batch)
            for sentence, example in zip(outputs.pop(), batch, strict=True):
                content = example.decoder.content
                sums.append(sentence[content.start : content.stop].double().sum(dim=0))
    return torch.stack(sums).sum(dim=0) / sum(len(example.decoder.content) for example in examples)


def _first_predicting(example: Example) -> int:
    """A decoder-only model's prompt is left as it is."""
    if example.encoder:
        return 0
    return next(place for place, label in enumerate(example.labels) if label != UNSCORED)


class Shifted(Translator):
    def __init__(self, plain: Translator, layer: int, shift: torch.Tensor) -> None:
        self._plain, self._layer, self._shift = plain, layer, shift
        self.device, self.max_positions = plain.device, plain.max_positions

    def encode(self, pair: Pair, direction: Direction) -> Example:
        return self._plain.encode(pair, direction)

    def start_of(self, example: Example) -> Hashable:
        return self._plain.start_of(example)

    def decoder_layers(self) -> list[torch.nn.Module]:
        return self._plain.decoder_layers()

    def run(self, batch: list[Example]) -> Pass:
        starts = torch.tensor(
            [[_first_predicting(example)] for example in batch], device=self.device
        )

        def after_the_prompt(states: torch.Tensor) -> torch.Tensor:
            shifted = torch.arange(states.size(1), device=self.device) >= starts
            return states + shifted[:, :, None] * self._shift.to(states.dtype)

        with _changing(self._plain, self._layer, after_the_prompt):
            return self._plain.run(batch)

    def generate(self, batch: list[Example], beam: int) -> list[str]:
        steps = count(-self._plain.steps_of_reading(batch))

        def at_the_newest_position(states: torch.Tensor) -> torch.Tensor:
            if next(steps) >= 0:
                states = states.clone()
                states[:, -1] += self._shift.to(states.dtype)
            return states

        with _changing(self._plain, self._layer, at_the_newest_position):
            return self._plain.generate(batch, beam)


def next_languages(languages: list[str]) -> dict[str, str]:
    return dict(zip(languages, [*languages[1:], languages[0]], strict=True))


def shifts(means: ByLanguage, seed: int) -> dict[str, ByLanguage]:
    """For each change, what it adds to each language's states."""
    centre = torch.stack(list(means.values())).mean(dim=0)
    random, following = np.random.RandomState(seed), next_languages(list(means))

    def at_random(like: torch.Tensor) -> torch.Tensor:
        direction = torch.from_numpy(random.standard_normal(len(like))).to(like.device)
        return direction * like.norm() / direction.norm()

    return {
        "none": {language: torch.zeros_like(centre) for language in means},
        "remove": {language: centre - mean for language, mean in means.items()},
        "swap": {language: means[following[language]] - mean for language, mean in means.items()},
        "random": {language: at_random(centre - mean) for language, mean in means.items()},
    }
