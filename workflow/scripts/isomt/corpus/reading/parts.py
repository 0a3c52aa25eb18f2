"""Reading one part of a corpus, with a record of what was repaired and dropped."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from isomt.sources import formats
from isomt.sources.mtdata import dataset_rows
from isomt.specs import Reading
from isomt.storage.bitext import Pair, write_pairs
from isomt.storage.digests import file_digest
from isomt.storage.files import read_json, write_json
from isomt.text.archives import extract
from isomt.text.cleaning import Tally, clean_pairs
from isomt.text.lines import TextFile


def read_source(
    files: list[Path], reading: Reading, tally: Tally, names: list[str] | None = None
) -> Iterator[Pair]:
    names = names or [str(file) for file in files]
    texts = [TextFile(*named, reading.encoding) for named in zip(files, names, strict=True)]
    rows = formats()[reading.layout].rows(texts, reading)
    return clean_pairs(rows, " and ".join(names), reading, tally)


def _write_part(
    pairs: Iterable[Pair],
    tally: Tally,
    label: str,
    digests: dict[str, str],
    output: Path,
    record: Path,
) -> None:
    count = write_pairs(output, pairs)
    write_json(record, {"part": label, "pairs": count, **vars(tally), "sha256": digests})


def read_part(files: list[Path], reading: Reading, label: str, output: Path, record: Path) -> None:
    tally = Tally()
    digests = {str(file): file_digest(file) for file in files}
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".members-") as folder:
        names = None
        if reading.members:
            names = [f"{member} in {files[0]}" for member in reading.members]
            files = extract(files[0], reading.members, Path(folder))
        pairs = read_source(files, reading, tally, names)
        _write_part(pairs, tally, label, digests, output, record)


def read_mtdata_part(
    dataset: str, index: Path, receipt: Path, reading: Reading, output: Path, record: Path
) -> None:
    tally = Tally()
    rows = dataset_rows(dataset, index.parent, reading.languages)
    pairs = clean_pairs(rows, dataset, reading, tally)
    _write_part(pairs, tally, dataset, read_json(receipt), output, record)
