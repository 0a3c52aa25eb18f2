"""Building a recipe's model once, so that a mistake does not wait in the GPU queue."""

import argparse
from pathlib import Path
from typing import Any

from fairseq.data import Dictionary
from fairseq.models import ARCH_CONFIG_REGISTRY, ARCH_MODEL_NAME_REGISTRY
from fairseq.optim import OPTIMIZER_REGISTRY, build_optimizer
from fairseq.optim.lr_scheduler import LR_SCHEDULER_REGISTRY, build_lr_scheduler

from isomt.errors import IsomtError
from isomt.specs import Json
from isomt.storage.files import write_json
from isomt.translation.catalogue import recipe_faults
from isomt.translation.fairseq_models.arguments import as_config, make_task, parse, training_flags
from isomt.translation.fairseq_models.family import architectures, family_of, options_of
from isomt.translation.fairseq_models.user_code import import_user_code
from isomt.translation.training.settings import Training

# These need the whole output layer, a file, or a validation score, which our loop keeps to itself.
_UNSUPPORTED_OPTIONS = {
    "adaptive_softmax_cutoff",
    "encoder_embed_path",
    "decoder_embed_path",
    "lr_patience",
}
_UNSUPPORTED_SCHEDULER = "reduce_lr_on_plateau"
_USUAL_DEPTH = 6
_OF_THE_DECODER = (
    *("decoder_layers", "decoder_embed_dim", "decoder_ffn_embed_dim", "decoder_attention_heads"),
    *("attention_dropout", "activation_dropout"),
)


def _listed(options: set[str]) -> str:
    return " ".join(sorted(options - _UNSUPPORTED_OPTIONS))


def _decoder_settings(architecture: str) -> Json:
    """Those that it fixes, and the encoder's widths, which it takes for the rest."""
    widths = dict.fromkeys(("encoder_embed_dim", "encoder_ffn_embed_dim"))
    defaults = argparse.Namespace(**widths)
    ARCH_CONFIG_REGISTRY[architecture](defaults)
    found = {key: getattr(defaults, key, None) for key in _OF_THE_DECODER}
    ARCH_CONFIG_REGISTRY[architecture](defaults := argparse.Namespace())
    found |= {key: getattr(defaults, key, None) for key in widths}
    return {"decoder_layers": _USUAL_DEPTH} | {key: value for key, value in found.items() if value}


def catalogue() -> Json:
    """All that fairseq has registered by now, in the form of `isomt.translation.catalogue`."""

    def options_by_name(registry: dict[str, Any]) -> dict[str, str]:
        names = sorted(registry.keys() - {_UNSUPPORTED_SCHEDULER})
        return {name: _listed(options_of(registry[name])) for name in names}

    known = dict(sorted(architectures().items()))
    return {
        "architectures": {
            name: {"model": ARCH_MODEL_NAME_REGISTRY[name], **_decoder_settings(name)}
            for name in known
        },
        "models": {
            ARCH_MODEL_NAME_REGISTRY[name]: _listed(family.valid_options(name))
            for name, family in known.items()
        },
        "optimizer": options_by_name(OPTIMIZER_REGISTRY),
        "lr_scheduler": options_by_name(LR_SCHEDULER_REGISTRY),
    }


def _built(training: Training) -> Any:
    arguments = parse(training)
    if getattr(arguments, "adaptive_softmax_cutoff", None):
        raise IsomtError(f"'{training.arch}' has an adaptive softmax, which is not supported")
    if arguments.lr_scheduler == "polynomial_decay" and "total_num_update" not in training.options:
        raise IsomtError("polynomial_decay needs the option total_num_update")
    for key, value in training.options.items():
        if value is False and getattr(arguments, key, False) is True:
            raise IsomtError(
                f"'{training.arch}' switches {key} on, and `false` cannot undo that. Remove the "
                "option, or start from `arch: transformer` and give its sizes."
            )
    config = as_config(arguments)
    dictionary = Dictionary()
    model = family_of(training.arch).build(arguments, make_task(dictionary, dictionary))
    optimizer = build_optimizer(config.optimizer, model.parameters())
    if not optimizer.supports_flat_params:
        raise IsomtError(
            f"the optimizer '{arguments.optimizer}' cannot take all weights as one flat vector, "
            "which is how isomt trains. Choose another, such as adam"
        )
    build_lr_scheduler(config.lr_scheduler, optimizer)
    return model


def check_recipe(setting: str, training: Training, output: Path) -> None:
    """`setting` is the recipe's path in the config."""
    import_user_code(training.user_code)
    words = training.arch, training.options, training.language_layers
    for fault in recipe_faults(catalogue(), *words):
        raise IsomtError(f"{setting}.{fault}")
    try:
        model = _built(training)
    except (ValueError, AssertionError, RuntimeError) as error:
        raise IsomtError(f"{setting}: {error}") from None
    parameters = sum(weights.numel() for weights in model.parameters())
    write_json(
        output, {"flags": training_flags(training), "parameters_without_embeddings": parameters}
    )
