"""What a job tells its log, the person who watches the run, and the retry policy."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from isomt.errors import IsomtError, NodeError

# The retry policy reads a job's log for these marks.
STOPPED_MARK = "isomt stopped:"
NODE_MARK = "isomt found a faulty node:"
PROGRESS_MARK = "saved update"

WATCHER_VARIABLE = "ISOMT_WATCHER"  # the file descriptor of Snakemake's own stderr
PREFIX_VARIABLE = "ISOMT_ERROR_PREFIX"  # in place of the marks, for a job that a command starts


def say(message: str) -> None:
    """Write to the job's log, and to whoever is watching the run."""
    with suppress(OSError):  # on a full disk, the watcher must still hear
        print(message, file=sys.stderr, flush=True)
    if watcher := os.environ.get(WATCHER_VARIABLE):
        with suppress(OSError):  # a closed terminal must not end a week of training
            os.write(int(watcher), f"{message}\n".encode())


@contextmanager
def stop_on_error() -> Iterator[None]:
    """End a job's process with the message alone, marked for the retry policy."""
    try:
        yield
    except IsomtError as error:
        mark = NODE_MARK if isinstance(error, NodeError) else STOPPED_MARK
        say(f"{os.environ.get(PREFIX_VARIABLE, mark)} {error}")
        sys.exit(2)
