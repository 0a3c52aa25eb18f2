"""A recipe as `fairseq-train`'s own arguments."""

import argparse
import contextlib
import copy
import io
import warnings
from typing import Any

from fairseq import options
from fairseq.data import Dictionary
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.tasks.translation import TranslationConfig, TranslationTask

from isomt.errors import IsomtError
from isomt.translation.catalogue import DEFAULT_OPTIONS
from isomt.translation.fairseq_models import language_layers, user_code
from isomt.translation.fairseq_models.family import family_of
from isomt.translation.fairseq_models.wiring import Wiring
from isomt.translation.training.settings import Option, Training


def settings_of(training: Training) -> dict[str, Option]:
    family = family_of(training.arch)
    chosen = DEFAULT_OPTIONS | family.further_options(training.options)
    return {
        "arch": training.arch,
        **family.task_settings(training.max_positions),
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
    return flags(settings_of(training))


def parse(training: Training, run_settings: dict[str, Option] | None = None) -> argparse.Namespace:
    words = ["data", *training_flags(training), *flags(run_settings or {})]
    with contextlib.redirect_stderr(io.StringIO()) as complaint:
        try:
            arguments: argparse.Namespace = options.parse_args_and_arch(
                options.get_training_parser(), words
            )
        except SystemExit:
            raise IsomtError(f"fairseq says: {complaint.getvalue().split('error: ')[-1]}") from None
    family_of(training.arch).complete(arguments)
    for addition in (Wiring, language_layers, user_code):
        vars(arguments).update(addition.settings_of(training))
    return arguments


def as_config(arguments: argparse.Namespace) -> Any:
    # Hydra's complaints about fairseq would fill the first screen of every training log.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return convert_namespace_to_omegaconf(copy.copy(arguments))


def make_task(source: Dictionary, target: Dictionary) -> Any:
    return TranslationTask(TranslationConfig(), source, target)
