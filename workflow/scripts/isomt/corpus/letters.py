"""The characters of some scripts, as a pattern for Polars."""

from collections.abc import Iterable
from functools import cache

import polars as pl

from isomt.specs import SHARED_SCRIPTS


@cache
def _pattern_of(script: str) -> str:
    """Empty for a script that is newer than Polars's Unicode, where it has no letters either."""
    pattern = rf"\p{{Script={script}}}"
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.ComputeError:
        return ""
    return pattern


def native_characters(scripts: Iterable[str]) -> str:
    """With the marks and signs that all scripts share."""
    return f"[{''.join(map(_pattern_of, dict.fromkeys([*scripts, *SHARED_SCRIPTS])))}]"
