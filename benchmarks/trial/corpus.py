"""The nine files of Multi30k that the trial reads."""

import gzip
from pathlib import Path

from isomt.errors import IsomtError
from isomt.storage.bitext import Pair
from isomt.text.cleaning import Tally, repair
from trial.recipe import PAIRS

SPLITS = {"train": "train", "dev": "val", "test": "test_2016_flickr"}


def _files(folder: Path, split: str, pair: str) -> list[Path]:
    return [folder / f"{SPLITS[split]}.{language}.gz" for language in pair.split("-")]


def require_files(folder: Path) -> None:
    needed = {path for split in SPLITS for pair in PAIRS for path in _files(folder, split, pair)}
    if missing := sorted(path.name for path in needed if not path.is_file()):
        raise IsomtError(
            f"{folder} lacks Multi30k's {', '.join(missing)}. Name their folder with --multi30k, "
            "or to tools/pack_for_gpu.sh."
        )


def read_split(folder: Path, split: str, pair: str) -> list[Pair]:
    """One German training sentence holds a tab, which is repaired as the workflow would."""
    files, tally = _files(folder, split, pair), Tally()
    sources, targets = (
        [repair(line.decode(), tally) for line in gzip.decompress(path.read_bytes()).splitlines()]
        for path in files
    )
    if len(sources) != len(targets):
        raise IsomtError(f"{files[0]} has {len(sources)} lines, and {files[1]} {len(targets)}.")
    return list(zip(sources, targets, strict=True))
