"""What fine-tuning changes of a hub model: all its weights, or only LoRA's adapters."""

from typing import Any

import torch

from isomt.errors import IsomtError


def with_adapters(model: Any, rank: int, dropout: float = 0) -> Any:
    """They go into `model` itself, at every linear layer but the output's, and freeze all else."""
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(
        r=rank, lora_alpha=2 * rank, lora_dropout=dropout, target_modules="all-linear"
    )
    return get_peft_model(model, config)


def trained_weights(model: Any) -> dict[str, torch.Tensor]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


@torch.no_grad()
def restore(model: Any, stored: dict[str, torch.Tensor]) -> None:
    weights = trained_weights(model)
    if {name: weight.shape for name, weight in weights.items()} != {
        name: weight.shape for name, weight in stored.items()
    }:
        raise IsomtError(
            "the fine-tuned weights are not of this starting model: their names or shapes differ. "
            "Restore the model that the recipe's `init_from` named, or train again"
        )
    for name, weight in weights.items():
        weight.copy_(stored[name])


def apply_checkpoint(model: Any, state: dict[str, Any]) -> None:
    """Adapters are merged in for speed. In bf16 that would round most of them away."""
    adapted = with_adapters(model, state["lora_rank"]) if state["lora_rank"] else None
    restore(model, state["model"])
    if adapted and model.dtype == torch.float32:
        adapted.merge_and_unload()
    model.eval()
