"""Decoder layers of which each target language has its own copy."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch

from isomt.errors import IsomtError, unknown
from isomt.specs import Json
from isomt.translation.training.settings import Training


class LanguageLayer(torch.nn.Module):
    """The copies start equal, so the model starts as the shared one of its seed does."""

    def __init__(self, layer: torch.nn.Module, languages: list[str]) -> None:
        super().__init__()
        self.languages = languages
        self.copies = torch.nn.ModuleList(deepcopy(layer) for _ in languages)
        for module in self.copies.modules():
            if hasattr(module, "init_incremental_state"):
                # Or all copies would name one cache, which beam search then reorders once for each.
                module.init_incremental_state()
        self._rows: dict[int, np.ndarray] = {}  # of the next batch, for each copy that has any

    def route(self, languages: Sequence[str]) -> None:
        for language in set(languages) - set(self.languages):
            raise IsomtError(
                f"The model's own layers: {unknown('language', language, self.languages)}"
            )
        rows = (np.flatnonzero(np.asarray(languages) == language) for language in self.languages)
        self._rows = {copy: of_copy for copy, of_copy in enumerate(rows) if len(of_copy)}

    def forward(
        self,
        states: torch.Tensor,
        encoded: torch.Tensor | None,
        source_padding: torch.Tensor | None,
        incremental_state: Any,
        self_attn_padding_mask: torch.Tensor | None = None,
        **options: Any,
    ) -> Any:
        def through(copy: int, rows: torch.Tensor | slice) -> Any:
            return self.copies[copy](
                states[:, rows],
                None if encoded is None else encoded[:, rows],
                None if source_padding is None else source_padding[rows],
                incremental_state,
                self_attn_padding_mask=(
                    None if self_attn_padding_mask is None else self_attn_padding_mask[rows]
                ),
                **options,
            )

        if len(self._rows) == 1:  # as in beam search, whose rows come and go
            return through(next(iter(self._rows)), slice(None))
        mixed = torch.empty_like(states)
        for copy, of_copy in self._rows.items():
            rows = torch.from_numpy(of_copy).to(states.device)
            mixed[:, rows] = through(copy, rows)[0].to(mixed.dtype)
        return mixed, None, None


def settings_of(training: Training) -> Json:
    """As a checkpoint records them."""
    if not training.language_layers or not training.target_languages:
        return {}
    return {
        "isomt_language_layers": training.language_layers,
        "isomt_languages": training.target_languages,
    }


def add_to(model: Any, settings: Json) -> None:
    for number in settings.get("isomt_language_layers", []):
        shared = model.decoder.layers._modules[str(number - 1)]  # indexing would draw a LayerDrop
        model.decoder.layers[number - 1] = LanguageLayer(shared, settings["isomt_languages"])


def layers_in(model: Any) -> list[LanguageLayer]:
    return [layer for layer in model.decoder.layers.children() if isinstance(layer, LanguageLayer)]


def route(model: Any, languages: Sequence[str]) -> None:
    """Say the target language of each row of the next batch."""
    for layer in layers_in(model):
        layer.route(languages)


def parameters_of_other_languages(model: Any) -> int:
    others = (copy for layer in layers_in(model) for copy in list(layer.copies)[1:])
    return sum(weights.numel() for copy in others for weights in copy.parameters())
