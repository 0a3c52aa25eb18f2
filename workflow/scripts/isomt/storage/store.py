"""Costly results, kept in folders named by a digest of all that determines them.

Snakemake deletes a job's outputs whenever it runs the job. The store is outside its view, so a job
with the same content only looks the result up, or takes it from another study of the same folder.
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


def finished_copy(folder: Path, mark: str = "result") -> Path | None:
    """This entry, or another study's of its name, once it has the file that is written last."""
    copies = [folder]
    if folder.match("results/*/store/*/*"):
        copies += sorted(folder.parents[3].glob(f"*/store/{folder.parent.name}/{folder.name}"))
    return next((found for found in copies if (found / mark).exists()), None)


def take_over(folder: Path, mark: str = "result") -> None:
    """Copy another study's finished entry here, so that each store is whole. Hold the lock."""
    if (source := finished_copy(folder, mark)) and source != folder:
        for member in sorted(source.iterdir(), key=lambda member: member.name == mark):
            if member.name != "lock":
                copy(member, folder / member.name)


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
        take_over(folder)
        is_new = not result.exists()
        if is_new:
            build(result)
        if is_new or not is_sealed(result):
            seal(result)
        elif not matches_seal(result):
            _mend(result, build if is_cheap else None)
    copy(result, output)
    seal(output)
