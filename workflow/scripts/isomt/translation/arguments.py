"""A recipe as `fairseq-train`'s own arguments."""

import argparse
import contextlib
import io
from pathlib import Path
from typing import Any

from fairseq import options
from fairseq.data import Dictionary
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.models import ARCH_MODEL_REGISTRY
from fairseq.models.transformer import TransformerModel
from fairseq.optim import OPTIMIZER_REGISTRY, build_optimizer
from fairseq.optim.lr_scheduler import LR_SCHEDULER_REGISTRY, build_lr_scheduler
from fairseq.tasks.translation import TranslationConfig, TranslationTask

from isomt.errors import IsomtError, unknown
from isomt.files import write_json
from isomt.specs import Option, Training

# These need the whole output layer, a file, or a validation score, which our loop keeps to itself.
_UNSUPPORTED = {
    "adaptive_softmax_cutoff",
    "encoder_embed_path",
    "decoder_embed_path",
    "lr_patience",
}


def _settings(training: Training) -> dict[str, Option]:
    chosen = {"optimizer": "adam", "lr_scheduler": "inverse_sqrt", **training.options}
    return {
        "arch": training.arch,
        "task": "translation",
        "criterion": "label_smoothed_cross_entropy",
        "label_smoothing": training.label_smoothing,
        "share_decoder_input_output_embed": True,
        "dropout": training.dropout,
        "weight_decay": training.weight_decay,
        "lr": training.lr,
        "warmup_updates": training.warmup_updates,
        "clip_norm": training.clip_norm,
        "max_tokens": training.batch_tokens,
        "max_update": training.max_updates or 0,
        "max_source_positions": training.max_positions,
        "max_target_positions": training.max_positions,
        "seed": training.seed,
        **({"adam_betas": "(0.9, 0.98)"} if chosen["optimizer"] == "adam" else {}),
        **chosen,
    }


def flags(settings: dict[str, Option]) -> list[str]:
    words = []
    for key, value in settings.items():
        if value is not False:
            words += [f"--{key.replace('_', '-')}"] + ([] if value is True else [str(value)])
    return words


def training_flags(training: Training) -> list[str]:
    return flags(_settings(training))


def parse(training: Training, run_settings: dict[str, Option] | None = None) -> argparse.Namespace:
    words = ["data", *training_flags(training), *flags(run_settings or {})]
    with contextlib.redirect_stderr(io.StringIO()) as complaint:
        try:
            arguments: argparse.Namespace = options.parse_args_and_arch(
                options.get_training_parser(), words
            )
        except SystemExit:
            raise IsomtError(f"fairseq says: {complaint.getvalue().split('error: ')[-1]}") from None
    return arguments


def make_task(source: Dictionary, target: Dictionary) -> Any:
    return TranslationTask(TranslationConfig(), source, target)


def transformer_architectures() -> dict[str, Any]:
    return {name: cls for name, cls in ARCH_MODEL_REGISTRY.items() if cls is TransformerModel}


def _valid_options(settings: dict[str, Option]) -> set[str]:
    choices = {
        "arch": transformer_architectures(),
        "optimizer": OPTIMIZER_REGISTRY,
        "lr_scheduler": {k: v for k, v in LR_SCHEDULER_REGISTRY.items() if "plateau" not in k},
    }
    valid = {"optimizer", "lr_scheduler"}
    for key, registry in choices.items():
        if settings[key] not in registry:
            raise IsomtError(unknown(key, settings[key], registry))
        parser = argparse.ArgumentParser(add_help=False)
        registry[settings[key]].add_args(parser)
        valid |= {action.dest for action in parser._actions}
    return valid - _UNSUPPORTED


def check_recipe(name: str, training: Training, output: Path) -> None:
    """Build the recipe's model once, so that a mistake does not wait in the GPU queue."""
    try:
        valid = _valid_options(_settings(training))
        for key in sorted(training.options.keys() - valid):
            raise IsomtError(unknown("option", key, valid))
        arguments = parse(training)
        config = convert_namespace_to_omegaconf(arguments)
        dictionary = Dictionary()
        model = TransformerModel.build_model(arguments, make_task(dictionary, dictionary))
        optimizer = build_optimizer(config.optimizer, model.parameters())
        if not optimizer.supports_flat_params:
            raise IsomtError(
                f"the optimizer '{arguments.optimizer}' cannot train in fp16; choose another"
            )
        build_lr_scheduler(config.lr_scheduler, optimizer)
    except (ValueError, AssertionError, RuntimeError) as error:
        raise IsomtError(f"recipes.{name}: {error}") from None
    parameters = sum(weights.numel() for weights in model.parameters())
    write_json(
        output, {"flags": training_flags(training), "parameters_without_embeddings": parameters}
    )
