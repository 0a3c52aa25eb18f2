"""`isomt translate`: a line of output for each line of input, as soon as it can be given."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, Queue
from threading import Thread

from isomt.errors import IsomtError
from isomt.launch.function_in_env import device_here, start_in_env
from isomt.specs import Direction, source_of, target_of
from isomt.storage.digests import code_folder_digest
from isomt.study.plan.model import ENVS
from isomt.text.cleaning import MARKUP, Tally, marked_fault, repair
from isomt.text.languages import canonical_language
from isomt.translation.batching import WINDOW
from isomt.translation.model_files import ModelFiles, UserCode
from isomt.translation.stored_model import StoredModel

_SECONDS_OF_SILENCE = 0.3


def _direction(stored: StoredModel, source: str | None, target: str | None) -> Direction:
    found = stored.directions
    for side_of, wanted in ((source_of, source), (target_of, target)):
        found = [
            way for way in found if not wanted or side_of(way.pair) == canonical_language(wanted)
        ]
    pairs = ", ".join(stored.pairs)
    if not found:
        asked = [f"from {source}"] * bool(source) + [f"into {target}"] * bool(target)
        raise IsomtError(
            f"This model translates {pairs}, and not {' '.join(asked)}. "
            f"Try --to {target_of(stored.pairs[0])}."
        )
    if len({target_of(way.pair) for way in found}) > 1:
        raise IsomtError(f"This model translates {pairs}. Choose a target with --to.")
    if any(replace(way, pair=found[0].pair) != found[0] for way in found):
        raise IsomtError(f"This model translates {pairs}. Choose a source with --from.")
    return found[0]


def _with_user_code(model: ModelFiles, folder: Path | None) -> ModelFiles:
    if not (code := model.card.user_code):
        return model
    if not folder or code_folder_digest(folder) != code.digest:
        raise IsomtError("Name the `user_dir` that this model was trained with, with --user-dir.")
    return replace(model, card=replace(model.card, user_code=UserCode(str(folder), code.digest)))


def _windows() -> Iterator[list[str]]:
    """Whole ones, as in a study. But when a pipe or a terminal falls silent, what has come."""
    lines: Queue[str] = Queue(WINDOW)
    stream = os.fdopen(
        0, encoding="utf-8-sig", errors="surrogateescape", newline="\n", closefd=False
    )
    patience = None if stream.seekable() and not stream.isatty() else _SECONDS_OF_SILENCE

    def read() -> None:
        for line in stream:
            lines.put(line)
        lines.put("")

    Thread(target=read, daemon=True).start()
    while window := [*filter(None, [lines.get()])]:
        with suppress(Empty):
            while len(window) < WINDOW and window[-1]:
                window.append(lines.get(timeout=patience))
        yield list(filter(None, window))
        if not window[-1]:
            return


def _sources(window: list[str], first: int, tally: Tally) -> dict[int, str]:
    """By their line numbers, and repaired as a study's are. Empty lines are left out."""
    for number, line in enumerate(window, first):
        if marked_fault(line) or MARKUP in line:
            raise IsomtError(f"Line {number} is not UTF-8. Convert the text first, as with iconv.")
    repaired = (repair(line.rstrip("\r\n"), tally) for line in window)
    return {number: source for number, source in enumerate(repaired, first) if source}


def translate_input(
    folder: Path,
    source: str | None,
    target: str | None,
    beam: int | None,
    device: str | None,
    user_dir: Path | None,
) -> None:
    stored, device = StoredModel.open(folder), device or device_here()
    direction, model = _direction(stored, source, target), _with_user_code(stored.model, user_dir)
    stored.require_as_described()
    (their_requests, our_requests), (our_answers, their_answers) = os.pipe(), os.pipe()
    arguments = {"model": model, "direction": direction, "beam": beam or stored.beam}
    arguments |= {"device": device, "requests": f"/dev/fd/{their_requests}"}
    arguments |= {"answers": f"/dev/fd/{their_answers}"}
    theirs = their_requests, their_answers
    function = "translation.serving:translate_windows"
    with start_in_env(
        ENVS[model.card.kind], device, function, arguments, pass_fds=theirs
    ) as worker:
        for end in theirs:
            os.close(end)
        tally = Tally()
        with (
            suppress(BrokenPipeError),
            os.fdopen(our_requests, "w") as requests,
            os.fdopen(our_answers) as answers,
            os.fdopen(1, "w", encoding="utf-8", closefd=False) as output,
        ):
            first = 1
            for window in _windows():
                print(json.dumps(_sources(window, first, tally)), file=requests, flush=True)
                if not (answer := answers.readline()):
                    break
                lines, numbers = json.loads(answer), range(first, first := first + len(window))
                output.writelines(f"{lines.get(str(number), '')}\n" for number in numbers)
                output.flush()
    for reason, count in tally.repaired.items():
        print(f"Repaired in the input: {count:,} {reason}", file=sys.stderr)
    sys.exit(worker.returncode)
