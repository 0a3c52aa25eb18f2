"""Finding downloads that have lost a file. Snakemake sees only their receipt or their folder."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlparse

from isomt.storage.files import read_json, remove

_SHARD_INDEXES = {"*.safetensors": "model.safetensors", "*.bin": "pytorch_model.bin"}


def unfinished_model(folder: Path) -> Path:
    """Kept between attempts, so that a download resumes."""
    return folder.with_name(f".{folder.name}.partial")


def missing_from_model(folder: Path) -> list[str]:
    records = folder / ".cache/huggingface/download"  # the hub's client keeps one for each file
    expected = {
        str(record.relative_to(records).with_suffix("")) for record in records.rglob("*.metadata")
    }
    weights = next((name for kind, name in _SHARD_INDEXES.items() if any(folder.glob(kind))), "")
    if weights and (index := folder / f"{weights}.index.json").exists():
        expected |= set(read_json(index)["weight_map"].values())
    return sorted(name for name in expected if not (folder / name).exists())


def mtdata_folder(mtdata_cache: Path, address: str) -> Path:
    """It holds the address's file, and beside it FILE._valid once that is whole."""
    key = hashlib.md5(address.encode(), usedforsecurity=False).hexdigest()
    return mtdata_cache / str(urlparse(address).hostname) / key[:4] / key[4:]


def _holds_dataset_file(mtdata_cache: Path, address: str) -> bool:
    flags = list(mtdata_folder(mtdata_cache, address).glob("*._valid"))
    return bool(flags) and all(flag.with_suffix("").exists() for flag in flags)


def forget_incomplete(receipts: Iterable[Path], mtdata_cache: Path, models: Iterable[Path]) -> None:
    """Withdraw what vouches for them, so that a job that needs them has them fetched again."""
    for receipt in filter(Path.exists, receipts):
        if not all(_holds_dataset_file(mtdata_cache, address) for address in read_json(receipt)):
            remove(receipt)
    for folder in filter(Path.is_dir, models):
        if missing_from_model(folder):
            with suppress(FileNotFoundError):  # another study's start has just done the same
                remove(unfinished_model(folder))
                folder.rename(unfinished_model(folder))
