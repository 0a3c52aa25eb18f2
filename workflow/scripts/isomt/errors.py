"""The errors that users see without a traceback."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_NEAR, _MOST_LISTED = 0.6, 20


class IsomtError(ValueError):
    """Bad input or settings. The message names the fault and its fix; a retry would not help."""


class NodeError(IsomtError):
    """A fault of the machine that a job was given, so that another one may do."""


class NewerFormatError(IsomtError):
    """A file that a later isomt wrote. It is whole, so nothing may replace it."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Words for a name that is not among the valid ones, with a valid one that is near it."""
    names = sorted(valid)
    if not names:
        return f"unknown {kind} '{name}': none is defined"
    lowered = {valid_name.lower(): valid_name for valid_name in names}
    near = difflib.get_close_matches(str(name).lower(), lowered, n=1, cutoff=_NEAR)
    suggestion = f"; did you mean '{lowered[near[0]]}'?" if near else ""
    is_listed = len(names) <= _MOST_LISTED and (len(names) > 1 or not near)
    return f"unknown {kind} '{name}'{suggestion}" + f" (valid: {', '.join(names)})" * is_listed


@contextmanager
def exit_on_error() -> Iterator[None]:
    """For a command or the Snakefile: end with the message alone."""
    try:
        yield
    except IsomtError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        sys.exit(2)
