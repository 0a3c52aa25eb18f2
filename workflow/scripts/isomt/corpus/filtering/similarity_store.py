"""Where step 6 keeps a shard's cosines. It loads no PyTorch, so that the planner can look too."""

from functools import cache
from pathlib import Path

from isomt.specs import Language
from isomt.storage.digests import file_digest
from isomt.storage.store import entry

LASER_FILES = ("codes", "vocabulary", "weights.pt")


def encoder_files(encoder: list[Path]) -> list[Path]:
    """LASER's three files, also where a folder holds them; any other folder as it is."""
    if (encoder[0] / LASER_FILES[2]).exists():
        return [encoder[0] / name for name in LASER_FILES]
    return encoder


@cache
def _digest_when(path: Path, written: int) -> str:
    return file_digest(path)


def similarities_entry(
    store: Path, text_digest: str, encoder: list[Path], languages: list[Language]
) -> Path:
    files = [path.resolve() for path in encoder_files(encoder)]
    digests = [_digest_when(path, path.stat().st_ctime_ns) for path in files]
    codes = [language.code for language in languages]
    return entry(store, "similarities", [text_digest, digests, codes])
