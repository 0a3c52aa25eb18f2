"""Datasets in mtdata's index.

mtdata knows each dataset's address and format. The transfer is ours, into mtdata's cache, since
its own cannot resume and falls back to unchecked TLS.
"""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from isomt.corpus.archives import extract
from isomt.corpus.download import fetch
from isomt.corpus.lines import Tally, read_lines, stream_lines
from isomt.corpus.reading import aligned_rows, clean_pairs, write_part
from isomt.corpus.tables import Row
from isomt.errors import IsomtError, unknown
from isomt.files import read_json, remove, write_json
from isomt.specs import Reading
from isomt.store import locked


def _open_index(cache: Path) -> Any:
    os.environ["MTDATA"] = str(cache.resolve())  # read when mtdata is imported
    from mtdata.index import INDEX

    return INDEX


def _look_up(dataset: str, cache: Path) -> tuple[Any, Any]:
    index = _open_index(cache)
    from mtdata.cache import Cache
    from mtdata.entry import DatasetId

    key = DatasetId.parse(dataset)
    if key not in index:
        peers = [str(other) for other in index.entries if other.langs == key.langs]
        raise IsomtError(unknown("mtdata id", dataset, peers))
    return index[key], Cache(cache.resolve())


def index_mtdata(cache: Path, output: Path) -> None:
    """Build mtdata's index once, since parallel jobs would time out waiting for it."""
    for unfinished in cache.glob("mtdata.index.*"):
        remove(unfinished)
    cache.mkdir(parents=True, exist_ok=True)
    write_json(output, {"datasets": len(_open_index(cache).entries)})


def download_mtdata(dataset: str, cache: Path, output: Path) -> None:
    """Fetch one dataset's files, and record their digests."""
    entry, files = _look_up(dataset, cache)
    single = isinstance(entry.url, str) and entry.in_ext != "opus_xces"
    addresses = [entry.url] if isinstance(entry.url, str) else list(entry.url)
    addresses += entry.in_paths if entry.in_ext == "opus_xces" else []
    digests = {}
    for address in addresses:
        if "//huggingface.co/" in address:
            raise IsomtError(f"{dataset} is a hub dataset; export it, and give it as `files`.")
        name = entry.filename if single else None
        path = files.get_local_path(address, filename=name, fix_missing=False)
        # Several ids can share an archive, and mtdata unpacks it beside itself.
        with locked(path.with_name(".dataset.lock")):
            if not files.get_flag_file(path).exists():
                remove(path)  # mtdata's own cut-off download
            digests[address] = fetch(address, path)
            if single and entry.is_archive:
                extract(path, [], path.parent)
            files.get_flag_file(path).touch()
            if single:
                files.get_entry(entry, fix_missing=False)
    write_json(output, digests)


def _lines(path: Any) -> Iterator[str]:
    if isinstance(path, Path):
        yield from read_lines(path)
    else:  # a member of a zip file
        with path.open("r") as text:
            yield from stream_lines(text.buffer, f"{path.name} in {path.root}")


def _rows(entry: Any, located: Any, reading: Reading) -> Iterator[Row]:
    from mtdata.parser import Parser

    parser = Parser(located, ext=entry.in_ext or None, ent=entry)
    paths = parser.paths
    # mtdata ends lines at a lone CR and hides invalid bytes, so plain text is read here.
    if "tsv" in parser.ext and len(entry.cols or (0, 1)) == 2:
        source, target = entry.cols or (0, 1)
        for number, line in enumerate(chain.from_iterable(map(_lines, paths)), 1):
            cells = line.split("\t") + [""] * max(source, target)
            yield number, cells[source], cells[target]
    elif ("txt" in parser.ext or "raw" in parser.ext) and len(paths) == 2:
        names = [f"{path.name} of {entry.did}" for path in paths]
        yield from aligned_rows([_lines(path) for path in paths], names, reading.languages)
    else:
        for number, row in enumerate(parser.read_segs(show_pbar=False), 1):
            source_text, target_text = ((text or "").replace("\n", "\v") for text in [*row, ""][:2])
            yield number, source_text, target_text


def read_mtdata_part(
    dataset: str, cache: Path, receipt: Path, reading: Reading, output: Path, record: Path
) -> None:
    """Read one downloaded dataset into the workflow's own format, without the network."""
    entry, files = _look_up(dataset, cache)
    tally = Tally()
    rows = _rows(entry, files.get_entry(entry, fix_missing=False), reading)
    pairs = clean_pairs(rows, dataset, reading.strict, tally)
    if entry.did.langs[0].lang not in reading.languages[0].names:
        pairs = ((target, source) for source, target in pairs)
    write_part(pairs, tally, dataset, read_json(receipt), output, record)
