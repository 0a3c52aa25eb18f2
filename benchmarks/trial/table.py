"""The trial's one table, in Markdown, and what to do next."""

import re

from trial.state import FAILED, WAITING, Piece, Trial

_HEADER = ["Piece", "State", "Seconds", "Result"]
_LONGEST_COMPLAINT = 160


def _results(trial: Trial, piece: Piece) -> list[str]:
    if blocker := trial.blocker(piece):
        return [f"needs {blocker.name}"]
    status, path = trial.outcomes[piece.name].status, trial.log(piece)
    if status == WAITING:
        return []
    log = path.read_text("utf-8", "replace") if path.exists() else ""
    found = [match[0] for match in re.finditer(piece.result, log, re.MULTILINE)]
    results = found[-1:] if piece.resumes else found
    if status == FAILED:
        last_line = log.strip().rpartition("\n")[2]
        results += [] if last_line in results else [last_line[:_LONGEST_COMPLAINT]]
    return [*results, f"log: {path}"] if trial.has_failed(piece) else results


def _rows(trial: Trial, piece: Piece) -> list[list[str]]:
    outcome = trial.outcomes[piece.name]
    status = "not run" if trial.blocker(piece) else outcome.status
    seconds = "" if outcome.status == WAITING else f"{outcome.seconds:.0f}"
    results = [line.replace("\t", "; ").replace("|", r"\|") for line in _results(trial, piece)]
    first, *further = results or [""]
    return [[piece.name, status, seconds, first], *(["", "", "", line] for line in further)]


def _next_step(trial: Trial) -> str:
    if trial.to_do():
        return "The trial is not finished. Call the same command again."
    if failed := [name for name, piece in trial.pieces.items() if trial.has_failed(piece)]:
        return f"The trial is over, but without {', '.join(failed)}. --retry runs those again."
    return "The trial is finished. There is no need to call again."


def table(trial: Trial) -> str:
    rows = [_HEADER, *(row for piece in trial.pieces.values() for row in _rows(trial, piece))]
    # Results are left unpadded, since one long line would wrap them all.
    widths = [*(max(len(row[column]) for row in rows) for column in range(3)), len(_HEADER[3])]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
    return "\n".join([trial.machine, "", *lines, "", _next_step(trial)]) + "\n"
