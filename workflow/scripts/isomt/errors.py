"""The errors that users see without a traceback."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class IsomtError(ValueError):
    """Bad input or settings. The message names the fault and its fix; a retry would not help."""


class NodeError(IsomtError):
    """A fault of the machine that a job was given, so that another one may do."""


class NewerFormatError(IsomtError):
    """A file that a later isomt wrote. It is whole, so nothing may replace it."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Words for a name that is not among the valid ones, with the nearest that is."""
    names = sorted(valid)
    if not names:
        return f"unknown {kind} '{name}': none is defined"
    lowered = {valid_name.lower(): valid_name for valid_name in names}
    nearest = lowered[difflib.get_close_matches(str(name).lower(), lowered, n=1, cutoff=0)[0]]
    choices = f" (valid: {', '.join(names)})" if 1 < len(names) <= 20 else ""
    return f"unknown {kind} '{name}'; did you mean '{nearest}'?{choices}"


@contextmanager
def exit_on_error() -> Iterator[None]:
    """For a command or the Snakefile: end with the message alone."""
    try:
        yield
    except IsomtError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        sys.exit(2)
