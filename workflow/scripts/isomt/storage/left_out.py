"""What stands in place of a diverged model's results.

The plan is fixed before any training, so every job of that model still runs. It only leaves a short
note for each output, and those who read many models' files pass the notes over.
"""

from collections.abc import Iterable
from pathlib import Path

from isomt.storage.files import write_text

_OPENING = "isomt left this out: "
_NOTE_IN_A_FOLDER = "left-out.txt"


class LeftOut(Exception):
    """A job has nothing to work on. The message names the model, and then says why."""


def reason_in(path: Path) -> str | None:
    """None for a real result."""
    note = path / _NOTE_IN_A_FOLDER if path.is_dir() else path
    if not note.is_file():
        return None
    with note.open("rb") as file:
        is_a_note = file.read(len(_OPENING)) == _OPENING.encode()
        return file.read().decode().strip() if is_a_note else None


def model_of(reason: str) -> str:
    return reason.split()[0]


def leave_out(path: Path, reason: str, is_folder: bool = False) -> None:
    write_text(path / _NOTE_IN_A_FOLDER if is_folder else path, f"{_OPENING}{reason}\n")


def present(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if reason_in(path) is None]
