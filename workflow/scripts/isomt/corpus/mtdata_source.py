"""Reading a downloaded dataset of mtdata's index, in the format that the index states."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from isomt.corpus.lines import Tally, read_lines, stream_lines
from isomt.corpus.reading import aligned_rows, clean_pairs, write_part
from isomt.corpus.tables import Row
from isomt.downloads.mtdata import look_up, unpacked
from isomt.files import read_json
from isomt.specs import Reading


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
    entry = look_up(dataset, cache)
    tally = Tally()
    rows = _rows(entry, unpacked(entry, cache), reading)
    pairs = clean_pairs(rows, dataset, reading, tally)
    if entry.did.langs[0].lang not in reading.languages[0].names:
        pairs = ((target, source) for source, target in pairs)
    write_part(pairs, tally, dataset, read_json(receipt), output, record)
