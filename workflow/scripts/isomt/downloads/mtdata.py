"""Downloading a dataset of mtdata's index.

mtdata knows each dataset's address and format. The transfer is ours, into mtdata's cache, since
its own cannot resume and falls back to unchecked TLS.
"""

from collections.abc import Sequence
from pathlib import Path

from isomt.downloads.closed_hosts import replacement_for
from isomt.downloads.mtdata_index import files_of, look_up, unpacked
from isomt.downloads.transfer import fetch
from isomt.errors import IsomtError
from isomt.storage.files import remove, write_json
from isomt.storage.locks import locked
from isomt.text.archives import extract


def _fetch_for_mtdata(
    address: str, path: Path, is_archive: bool, local_copies: Sequence[Path]
) -> str:
    whole = path.with_name(f"{path.name}._valid")
    with locked(path.with_name(".dataset.lock")):
        if not (whole.exists() and path.exists()):
            # mtdata's own cut-off download, or what was unpacked from an earlier copy.
            for stale in (whole, path, *path.parent.glob("*.valid")):
                remove(stale)
        digest = fetch(address, path, local_copies=local_copies)
        if is_archive and not whole.exists():
            extract(path, [], path.parent)  # refuses members that mtdata must not unpack
        whole.touch()
    return digest


def download_mtdata(
    dataset: str, index: Path, output: Path, local_copies: Sequence[Path] = ()
) -> None:
    """Fetch one dataset's files, and record their digests."""
    cache = index.parent
    entry = look_up(dataset, cache)
    files = files_of(entry, cache)
    is_archive = len(files) == 1 and entry.is_archive
    try:
        digests = {
            address: _fetch_for_mtdata(address, path, is_archive, local_copies)
            for address, path in files.items()
        }
    except IsomtError as error:
        raise IsomtError(f"{dataset}: {error} {replacement_for(dataset) or ''}".strip()) from None
    unpacked(entry, cache)
    write_json(output, digests)
