"""Reading one part of a corpus, with a record of what was repaired and dropped."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from isomt.jobs.messages import say
from isomt.sources import formats
from isomt.sources.mtdata import dataset_rows
from isomt.specs import Reading
from isomt.storage.bitext import Pair, write_pairs
from isomt.storage.digests import file_digest
from isomt.storage.files import read_json, write_json
from isomt.text.archives import extract
from isomt.text.cleaning import Tally, clean_pairs
from isomt.text.lines import TextFile
from isomt.text.rows import in_words
from isomt.text.sides import of_text


def _text_files(files: list[Path], names: list[str], reading: Reading) -> list[TextFile]:
    stated = reading.encoding
    encodings = stated if isinstance(stated, list) else [stated] * len(files)
    return [TextFile(*described) for described in zip(files, names, encodings, strict=True)]


@contextmanager
def opened(files: list[Path], reading: Reading, beside: Path) -> Iterator[list[TextFile]]:
    """The files, or the members of the archive that is the first of them."""
    if not reading.members:
        yield _text_files(files, list(map(str, files)), reading)
        return
    beside.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=beside.parent, prefix=".members-") as folder:
        names = [f"{member} in {files[0]}" for member in reading.members]
        yield _text_files(extract(files[0], reading.members, Path(folder)), names, reading)


def _pairs(texts: list[TextFile], reading: Reading, tally: Tally) -> Iterator[Pair]:
    name = " and ".join(text.name for text in texts)
    rows = formats()[reading.layout].rows(texts, reading)
    return of_text(clean_pairs(rows, name, reading, tally), name)


def read_source(files: list[Path], reading: Reading, tally: Tally) -> Iterator[Pair]:
    return _pairs(_text_files(files, list(map(str, files)), reading), reading, tally)


def _write_part(
    pairs: Iterable[Pair],
    tally: Tally,
    label: str,
    digests: dict[str, str],
    output: Path,
    record: Path,
) -> None:
    count = write_pairs(output, pairs)
    dropped = f"; dropped {in_words(tally.dropped)}" if tally.dropped else ""
    say(f"{label}: read {count:,} pairs from {count + tally.dropped.total():,} rows{dropped}")
    write_json(record, {"part": label, "pairs": count, **vars(tally), "sha256": digests})


def read_part(files: list[Path], reading: Reading, label: str, output: Path, record: Path) -> None:
    tally = Tally()
    digests = {str(file): file_digest(file) for file in files}
    with opened(files, reading, output) as texts:
        _write_part(_pairs(texts, reading, tally), tally, label, digests, output, record)


def read_mtdata_part(
    dataset: str, index: Path, receipt: Path, reading: Reading, output: Path, record: Path
) -> None:
    tally = Tally()
    rows = dataset_rows(dataset, index.parent, reading.languages)
    pairs = of_text(clean_pairs(rows, dataset, reading, tally), dataset)
    _write_part(pairs, tally, dataset, read_json(receipt), output, record)
