"""From a user's files to clean pairs, with a count of all that was repaired or dropped.

"The window\\tis open.\\0" + "Окно открыто.\\r"  ->  ("The window is open.", "Окно открыто.")
"""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path

from isomt.bitext import Pair, read_pairs, write_pairs
from isomt.corpus.archives import extract
from isomt.corpus.lines import INVALID, NEEDS_CARE, TOO_LONG, Tally, read_lines, repair
from isomt.corpus.tables import Row, names_language, table_rows
from isomt.errors import IsomtError
from isomt.files import file_digest, write_json
from isomt.specs import Language, Reading

_HARMLESS = ("header", "empty_row")
_FAULTS = {
    "empty_side": "one side is empty",
    "extra_columns": "it has more columns than the rest",
    "invalid_bytes": "it holds invalid bytes",
    "too_long": "it is over 1 MB",
}


def aligned_rows(
    sides: list[Iterator[str]], names: list[str], languages: list[Language]
) -> Iterator[Row]:
    rows = enumerate(zip_longest(*sides), 1)
    for number, (source, target) in rows:
        if source is None or target is None:
            last, blank = number, not (source or target or "").strip()
            for last, rest in rows:  # noqa: B007
                blank = blank and not (rest[0] or rest[1] or "").strip()
            if not blank:
                counts = [number - 1 if side is None else last for side in (source, target)]
                raise IsomtError(
                    f"{names[0]} has {counts[0]} lines but {names[1]} has {counts[1]}. "
                    "Aligned files need the same number; one is cut short or out of step."
                )
            yield from ((surplus, "empty_row") for surplus in range(number, last + 1))
        elif number == 1 and all(map(names_language, (source, target), languages)):
            yield number, "header"
        else:
            yield number, source, target


def clean_pairs(rows: Iterable[Row], name: str, reading: Reading, tally: Tally) -> Iterator[Pair]:
    kept = 0
    for row in islice(rows, reading.max_lines):
        if len(row) == 2:
            reason = row[1]
        else:
            source, target, reason = row[1], row[2], ""
            if NEEDS_CARE.search(source) or NEEDS_CARE.search(target):
                both = source + target
                reason = "too_long" if TOO_LONG in both else "invalid_bytes" * (INVALID in both)
                source, target = repair(source, tally), repair(target, tally)
            source, target = source.strip(), target.strip()
            if source and target and not reason:
                kept += 1
                yield source, target
                continue
            reason = reason or ("empty_side" if source or target else "empty_row")
        if reading.strict and reason not in _HARMLESS:
            raise IsomtError(
                f"{name}, line {row[0]}: {_FAULTS[reason]}. "
                "An evaluation set may lose no sentence; mend the line or remove it."
            )
        tally.dropped[reason] += 1
    if not kept:
        dropped = ", ".join(f"{count} {reason}" for reason, count in tally.dropped.items())
        raise IsomtError(f"{name} holds no sentence pair (dropped: {dropped or 'nothing'}).")


def read_source(
    files: list[Path], reading: Reading, tally: Tally, names: list[str] | None = None
) -> Iterator[Pair]:
    names = names or [str(file) for file in files]
    sides = [
        read_lines(file, reading.encoding, name) for file, name in zip(files, names, strict=True)
    ]
    if reading.layout == "files":
        rows = aligned_rows(sides, names, reading.languages)
    else:
        rows = table_rows(sides[0], reading, names[0])
    return clean_pairs(rows, " and ".join(names), reading, tally)


def write_part(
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
    """Read one part of a corpus into the workflow's own format."""
    tally = Tally()
    digests = {str(file): file_digest(file) for file in files}
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".members-") as folder:
        names = None
        if reading.members:
            names = [f"{member} in {files[0]}" for member in reading.members]
            files = extract(files[0], reading.members, Path(folder))
        write_part(read_source(files, reading, tally, names), tally, label, digests, output, record)


def read_all(paths: Iterable[Path], swap: bool = False) -> Iterator[Pair]:
    for path in paths:
        for source, target in read_pairs(path):
            yield (target, source) if swap else (source, target)
