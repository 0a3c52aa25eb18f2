"""Finding a file that this site already holds, so that it need not be downloaded.

A name alone proves nothing, since many sources call a file `test.tgz`. So a copy must have the
pinned digest, or lie where its address puts it.
"""

import glob
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote, urlparse

from isomt.downloads.addresses import shown
from isomt.downloads.cache import mtdata_folder
from isomt.jobs.messages import say
from isomt.storage.digests import file_digest


def _by_digest(folder: Path, address: str, sha256: str) -> Iterator[Path]:
    name = Path(unquote(urlparse(address).path)).name
    for path in filter(Path.is_file, folder.rglob(glob.escape(name))):
        if file_digest(path) == sha256.lower():
            yield path
        else:
            say(f"{path} does not have the SHA-256 of {shown(address)}, so it is passed over")


def _by_address(folder: Path, address: str) -> Iterator[Path]:
    """As `wget --force-directories` lays files out, or as mtdata's cache does."""
    url = urlparse(address)
    query = f"?{url.query}" if url.query else ""
    mirrored = folder / str(url.hostname) / f"{unquote(url.path).lstrip('/')}{query}"
    whole = (flag.with_suffix("") for flag in mtdata_folder(folder, address).glob("*._valid"))
    return filter(Path.is_file, [mirrored, *whole])


def local_copy(address: str, sha256: str | None, folders: Sequence[Path]) -> Path | None:
    for folder in folders:
        found = _by_digest(folder, address, sha256) if sha256 else _by_address(folder, address)
        if path := next(found, None):
            return path
    return None
