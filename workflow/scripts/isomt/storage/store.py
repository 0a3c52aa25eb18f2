"""Costly results, kept in folders named by a digest of all that determines them.

Snakemake deletes a job's outputs whenever it reruns the job, and it reruns for a mere change of
date. The store is outside its view, so a rerun with the same content only looks the result up.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from isomt.specs import canonical
from isomt.storage.damage import damaged
from isomt.storage.digests import digest
from isomt.storage.files import copy, remove, remove_partials
from isomt.storage.locks import locked
from isomt.storage.seals import is_sealed, matches_seal, seal

# Raising one has every result of that kind made again, for every user.
KEY_VERSIONS = {"models": 1, "vocabularies": 1, "identifiers": 1, "encoders": 1, "similarities": 1}


def entry(store: Path, kind: str, determinants: list[Any]) -> Path:
    version = KEY_VERSIONS[kind]
    key = determinants if version == 1 else [*determinants, {"version": version}]
    return store / kind / digest(canonical(key))[:20]


def is_built(folder: Path) -> bool:
    return (folder / "result").exists()


def _mend(result: Path, build: Callable[[Path], None] | None) -> None:
    """Only a result that comes out the same may replace it, or models would retrain in silence."""
    remade = result.with_name("remade")
    try:
        if build:
            build(remade)
        if not (build and matches_seal(result, remade)):
            raise damaged(
                result,
                f"Restore it from a backup. Or delete {result.parent} to have it made anew, which "
                "trains again any model whose data then differs.",
            )
        copy(remade, result)
    finally:
        remove(remade)


def build_once(
    folder: Path, output: Path, build: Callable[[Path], None], is_cheap: bool = True
) -> None:
    """Copy the folder's result to `output`. If there is none, `build(path)` writes it whole."""
    result = folder / "result"
    with locked(folder / "lock"):
        remove_partials(folder)
        is_new = not is_built(folder)
        if is_new:
            build(result)
        if is_new or not is_sealed(result):
            seal(result)
        elif not matches_seal(result):
            _mend(result, build if is_cheap else None)
    copy(result, output)
    seal(output)
