"""What mtdata's index knows of a dataset, and where its files lie in the cache."""

import os
from pathlib import Path
from typing import Any

from isomt.errors import IsomtError, unknown
from isomt.storage.files import remove, write_json
from isomt.storage.locks import locked


def _open_index(cache: Path) -> Any:
    cache.mkdir(parents=True, exist_ok=True)
    os.environ["MTDATA"] = str(cache.resolve())  # read when mtdata is imported
    from mtdata.index import INDEX

    return INDEX


def index_mtdata(output: Path) -> None:
    """Build mtdata's index once, since parallel jobs would time out waiting for it."""
    cache = output.parent
    for unfinished in cache.glob("mtdata.index.*"):
        remove(unfinished)
    write_json(output, {"datasets": len(_open_index(cache).entries)})


def look_up(dataset: str, cache: Path) -> Any:
    """The dataset's entry in the index."""
    index = _open_index(cache)
    from mtdata.entry import DatasetId

    key = DatasetId.parse(dataset)
    if key not in index:
        peers = [str(other) for other in index.entries if other.langs == key.langs]
        raise IsomtError(unknown("mtdata id", dataset, peers))
    return index[key]


def _mtdata_cache(cache: Path) -> Any:
    from mtdata.cache import Cache

    return Cache(cache.resolve())


def files_of(entry: Any, cache: Path) -> dict[str, Path]:
    """Each of a dataset's addresses, and its place in the cache."""
    addresses = [entry.url] if isinstance(entry.url, str) else list(entry.url)
    addresses += entry.in_paths if entry.in_ext == "opus_xces" else []
    if any("//huggingface.co/" in address for address in addresses):
        raise IsomtError(
            f"{entry.did} is a hub dataset: mtdata takes it from Hugging Face, which isomt does "
            "not support. Save its text to two aligned files yourself, and give them as `files`."
        )
    name = entry.filename if isinstance(entry.url, str) and len(addresses) == 1 else None
    place = _mtdata_cache(cache).get_local_path
    return {address: place(address, filename=name, fix_missing=False) for address in addresses}


def unpacked(entry: Any, cache: Path) -> Any:
    """The files or archive members that hold the text, as mtdata's parser takes them."""
    folder = next(iter(files_of(entry, cache).values())).parent
    with locked(folder / ".dataset.lock"):  # several ids can share an archive
        for flag in folder.glob("*.valid"):  # mtdata unpacks a tar file once, beside this flag
            if not all(any(flag.with_suffix("").glob(member)) for member in entry.in_paths):
                remove(flag)
        return _mtdata_cache(cache).get_entry(entry, fix_missing=False)
