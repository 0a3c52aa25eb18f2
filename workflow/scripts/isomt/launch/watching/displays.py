"""A few lines of progress: kept at the foot of a terminal, or added to a log now and then."""

import os
import sys
import time

_SECONDS_BETWEEN_LOG_LINES = 60
_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"


def _write(text: str) -> None:
    os.write(sys.stderr.fileno(), text.encode())  # at once, so that no job's line lands within


class Log:
    def __init__(self) -> None:
        self._last: list[str] = []
        self._written_at = time.monotonic()

    def show(self, lines: list[str]) -> None:
        if lines != self._last and time.monotonic() - self._written_at > _SECONDS_BETWEEN_LOG_LINES:
            _write(time.strftime("[%Y-%m-%d %H:%M] ") + "\n".join(lines) + "\n")
            self._last, self._written_at = lines, time.monotonic()

    def close(self) -> None:
        return


class Footer:
    """Jobs write to the terminal themselves, so the rows above are made to scroll on their own."""

    def __init__(self) -> None:
        self._height = 0

    def show(self, lines: list[str]) -> None:
        columns, rows = os.get_terminal_size(sys.stderr.fileno())
        lines = lines[: max(1, rows // 3)]
        grown = max(0, len(lines) - self._height)
        self._height += grown
        top = rows - self._height
        room = "\x1bD" * grown + f"\x1b[{grown}A" if grown else ""
        drawn = "".join(
            f"\x1b[{top + row};1H\x1b[1m{line[: columns - 1]}\x1b[0m"
            for row, line in enumerate(lines, 1)
        )
        _write(f"{room}{_SAVE_CURSOR}\x1b[1;{top}r\x1b[{top + 1};1H\x1b[J{drawn}{_RESTORE_CURSOR}")

    def close(self) -> None:
        if self._height:
            _write(f"{_SAVE_CURSOR}\x1b[r{_RESTORE_CURSOR}\x1b[J")


def display_for_stderr() -> Footer | Log:
    is_terminal = sys.stderr.isatty() and os.environ.get("TERM", "dumb") != "dumb"
    return (
        Footer() if is_terminal and os.get_terminal_size(sys.stderr.fileno()).lines > 5 else Log()
    )
