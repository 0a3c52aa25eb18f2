"""Costly results, kept in folders named by a digest of all that determines them.

Snakemake deletes a job's outputs whenever it reruns the job, and it reruns for a mere change of
date. The store is outside its view, so a rerun with the same content only looks the result up.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from isomt.specs import canonical
from isomt.storage.digests import digest
from isomt.storage.files import copy, remove_partials
from isomt.storage.locks import locked

# Raising one has every result of that kind made again, for every user.
KEY_VERSIONS = {"models": 1, "vocabularies": 1, "identifiers": 1, "encoders": 1, "similarities": 1}


def entry(store: Path, kind: str, determinants: list[Any]) -> Path:
    version = KEY_VERSIONS[kind]
    key = determinants if version == 1 else [*determinants, {"version": version}]
    return store / kind / digest(canonical(key))[:20]


def is_built(folder: Path) -> bool:
    return (folder / "result").exists()


def build_once(folder: Path, output: Path, build: Callable[[Path], None]) -> None:
    """Copy the folder's result to `output`. If there is none, `build(path)` writes it whole."""
    result = folder / "result"
    with locked(folder / "lock"):
        if not is_built(folder):
            remove_partials(folder)
            build(result)
    copy(result, output)
