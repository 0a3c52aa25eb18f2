"""Building a recipe's model once, so that a mistake does not wait in the GPU queue."""

import argparse
from pathlib import Path

from fairseq.data import Dictionary
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.optim import OPTIMIZER_REGISTRY, build_optimizer
from fairseq.optim.lr_scheduler import LR_SCHEDULER_REGISTRY, build_lr_scheduler

from isomt.errors import IsomtError, unknown
from isomt.specs import Option, Training
from isomt.storage.files import write_json
from isomt.translation.fairseq_models.arguments import make_task, parse, settings_of, training_flags
from isomt.translation.fairseq_models.family import architectures, family_of

# These need the whole output layer, a file, or a validation score, which our loop keeps to itself.
_UNSUPPORTED_OPTIONS = {
    "adaptive_softmax_cutoff",
    "encoder_embed_path",
    "decoder_embed_path",
    "lr_patience",
}
_UNSUPPORTED_SCHEDULER = "reduce_lr_on_plateau"


def _valid_options(settings: dict[str, Option]) -> set[str]:
    schedulers = LR_SCHEDULER_REGISTRY.keys() - {_UNSUPPORTED_SCHEDULER}
    registries = {
        "arch": {name: family.model_class for name, family in architectures().items()},
        "optimizer": OPTIMIZER_REGISTRY,
        "lr_scheduler": {name: LR_SCHEDULER_REGISTRY[name] for name in schedulers},
    }
    valid = {"optimizer", "lr_scheduler"}
    for key, registry in registries.items():
        if settings[key] not in registry:
            raise IsomtError(unknown(key, settings[key], registry))
        parser = argparse.ArgumentParser(add_help=False)
        registry[settings[key]].add_args(parser)
        valid |= {action.dest for action in parser._actions}
    return valid - _UNSUPPORTED_OPTIONS


def check_recipe(recipe: str, training: Training, output: Path) -> None:
    try:
        valid = _valid_options(settings_of(training))
        for key in sorted(training.options.keys() - valid):
            raise IsomtError(unknown("option", key, valid))
        arguments = parse(training)
        config = convert_namespace_to_omegaconf(arguments)
        dictionary = Dictionary()
        model = family_of(training.arch).build(arguments, make_task(dictionary, dictionary))
        optimizer = build_optimizer(config.optimizer, model.parameters())
        if not optimizer.supports_flat_params:
            raise IsomtError(
                f"the optimizer '{arguments.optimizer}' cannot train in fp16; choose another"
            )
        build_lr_scheduler(config.lr_scheduler, optimizer)
    except (ValueError, AssertionError, RuntimeError) as error:
        raise IsomtError(f"recipes.{recipe}: {error}") from None
    parameters = sum(weights.numel() for weights in model.parameters())
    write_json(
        output, {"flags": training_flags(training), "parameters_without_embeddings": parameters}
    )
