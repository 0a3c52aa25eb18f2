"""The training job: find the model's folder by its content, and train only if it is unfinished."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from isomt.errors import IsomtError
from isomt.jobs.findings import alarm, warn
from isomt.jobs.messages import say
from isomt.specs import Json, canonical
from isomt.storage.binaries import is_as_stated, stated_digest
from isomt.storage.damage import IS_REMOVED, damaged
from isomt.storage.digests import digest
from isomt.storage.files import read_json, remove, remove_partials, write_json
from isomt.storage.store import entry, take_over
from isomt.translation.model_files import weights_digest
from isomt.translation.model_folder import FINISHED, FORMAT_VERSION, ModelFolder
from isomt.translation.training.attempt import Attempt, Machine
from isomt.translation.training.continuing import take_on_earlier_stage
from isomt.translation.training.divergence import REMEDY, sign_in_summary
from isomt.translation.training.heartbeat import heartbeat_beside
from isomt.translation.training.ownership import owned
from isomt.translation.training.processes import train
from isomt.translation.training.settings import Training

_MOST_UNKNOWN = 0.001
_SPECIAL_SYMBOLS = 4  # which fairseq's dictionary does not list


def _determinants(
    binaries: list[Path], training: Training, start_files: Sequence[Path]
) -> list[Any]:
    return [list(map(stated_digest, binaries)), training, *map(weights_digest, start_files)]


def model_folder(
    store: Path, binaries: list[Path], training: Training, start_files: Sequence[Path] = ()
) -> ModelFolder:
    """Named by data, recipe and starting weights alone: not by paths, devices, code or envs."""
    determinants = _determinants(binaries, training.without_paths, start_files)
    return ModelFolder(entry(store, "models", determinants))


def course_of(binaries: list[Path], training: Training, start_files: Sequence[Path]) -> str:
    return digest(canonical(_determinants(binaries, training.course, start_files)))


def matched(training: Training, match: str, multi: Json) -> Training:
    """A control's recipe, once the record of the multi model says what it must equal."""
    unlimited = replace(training, max_epochs=None, max_updates=None, patience=None)
    if match == "updates":
        return replace(unlimited, max_updates=multi["updates"])
    (pair,) = training.tokenizers
    return replace(unlimited, max_sentences_seen=multi["sentences_seen"][pair])


def _require_sound(binaries: list[Path]) -> None:
    """Or the model would be stored under the name of data that it never saw."""
    for folder in binaries:
        if not is_as_stated(folder):
            remove(folder)
            raise damaged(folder, IS_REMOVED)


def _vocabulary_size(binaries: Path) -> int:
    entries = (path.read_bytes().count(b"\n") for path in binaries.glob("dict.*.txt"))
    return _SPECIAL_SYMBOLS + next(entries, 0)


def _raise_findings(model: str, summary: Json) -> None:
    if summary["diverged"]:
        alarm(
            model,
            f"it diverged by update {summary['updates']:,}: {summary['diverged']}. It is in no "
            f"table or claim, and nor are the comparisons that need it. {REMEDY}",
        )
    if too_long := sum(summary["too_long"].values()):
        warn(
            model,
            f"{too_long:,} training pairs were left out, since they are longer than the recipe's "
            "`max_positions` or `batch_tokens`.",
        )
    if (share := summary.get("unknown_share", 0)) > _MOST_UNKNOWN:
        warn(
            model,
            f"{share:.1%} of its training targets' tokens are unknown to the starting model's "
            "tokenizer, so it can never write them. Start from a model that has these letters.",
        )


def _take_on_or_warn(attempt: Attempt, pointer: Path | None) -> None:
    """Before the first update: it goes on from an earlier stage, or replaces a finished model."""
    if attempt.folder.numbered("resume"):
        return
    if earlier := take_on_earlier_stage(attempt.folder, attempt.course, attempt.training):
        say(
            f"{attempt.name}: going on from {earlier.path}, an earlier training of the same model "
            "that was set to stop sooner"
        )
    elif pointer:
        with suppress(FileNotFoundError, IsomtError):
            finished = ModelFolder.of_record(pointer).path
            say(
                f"{attempt.name}: training again from the start, since its text, vocabulary or "
                f"recipe is not that of the finished model, which stays in {finished}"
            )


def train_model(
    model: str,
    binaries: list[Path],
    sentencepiece: Path | None,
    training: Training,
    lineage: Json,
    store: Path,
    output: Path,
    match: str | None = None,
    matched_to: Path | None = None,
    device: str = "cpu",
    processes: int = 1,
    precision: str = "fp32",
    save_seconds: int = 900,
    pass_tokens: int = 0,
    start_files: Sequence[Path] = (),
    last_pointer: Path | None = None,
    tensorboard: Path | None = None,
) -> None:
    """Train a model, resume it, or find it finished; then write its record."""
    if match and matched_to:
        training = matched(training, match, read_json(matched_to))
    folder = model_folder(store, binaries, training, start_files)

    def when_busy(holder: Json) -> None:
        who = f"process {holder.get('pid')} on {holder.get('host')}"
        if holder.get("owner", model) == model:
            raise IsomtError(
                f"{model} is being trained already, by {who}, in {folder.path}. "
                "Wait for it or end it with SIGTERM, then start again: no work is lost."
            )
        say(
            f"{model}: has the data and recipe of {holder['owner']}, which {who} is training; "
            "waiting to share it instead of training the same model twice"
        )

    heartbeat = heartbeat_beside(output)
    with owned(folder.lock, model, when_busy):
        take_over(folder.path, FINISHED)
        if folder.is_finished:
            say(f"{model}: finished earlier, in {folder.path}; nothing to train")
        else:
            _require_sound(binaries)
            remove_partials(folder.path)
            machine = Machine(device, processes, precision, save_seconds, pass_tokens)
            course = course_of(binaries, training, start_files)
            further = heartbeat, course, list(start_files), tensorboard
            attempt = Attempt(model, folder, binaries, sentencepiece, training, machine, *further)
            _take_on_or_warn(attempt, last_pointer)
            train(attempt)
    remove(heartbeat)
    summary = {key: value for key, value in folder.finished.items() if key != "history"}
    summary["diverged"] = sign_in_summary(folder.finished, _vocabulary_size(binaries[0]))
    _raise_findings(model, summary)
    where = os.path.relpath(folder.path, output.parent)
    write_json(
        output,
        {"model": model, **summary}
        | {"format_version": FORMAT_VERSION, "folder": where, "lineage": lineage},
    )
