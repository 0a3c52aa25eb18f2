"""`isomt pairs`."""

import sys
from dataclasses import replace
from pathlib import Path

from isomt.corpus.reading.parts import read_source
from isomt.errors import IsomtError
from isomt.jobs.findings import warn
from isomt.jobs.messages import say
from isomt.sources import kind_of_file
from isomt.specs import Reading
from isomt.storage.bitext import batched
from isomt.text.cleaning import Tally
from isomt.text.encodings import known_encoding
from isomt.text.languages import canonical_language, describe
from isomt.text.sides import PAIRS_TO_INSPECT, refuse_swapped_sides


def _reading(
    files: list[Path], tags: list[str], encodings: list[str], columns: list[int] | None
) -> Reading:
    if len(files) > 2:
        raise IsomtError(f"Give two aligned files or one table, not {len(files)} files.")
    if len(encodings) > len(files):
        raise IsomtError("Give --encoding once, or once for each file.")
    if columns and len(files) == 1 and columns[0] == columns[1]:
        raise IsomtError("For one table, --columns takes two different numbers.")
    known = list(map(known_encoding, encodings))
    return Reading(
        layout="files" if len(files) == 2 else kind_of_file(files[0]),
        languages=[replace(describe(canonical_language(tag)), as_typed=tag) for tag in tags],
        encoding=known[0] if len(known) == 1 else known or None,
        columns=columns,
    )


def print_pairs(
    files: list[Path],
    tags: list[str],
    encodings: list[str],
    columns: list[int] | None,
    max_dropped: float,
) -> None:
    reading = replace(_reading(files, tags, encodings, columns), max_dropped=max_dropped)
    tally = Tally()
    for number, pairs in enumerate(batched(read_source(files, reading, tally), PAIRS_TO_INSPECT)):
        if number == 0:
            try:
                refuse_swapped_sides(pairs[:100], reading.languages, " and ".join(map(str, files)))
            except IsomtError as error:
                warn(*str(error).split(": ", 1))
        sys.stdout.buffer.write(("\n".join(map("\t".join, pairs)) + "\n").encode())
    sys.stdout.buffer.flush()
    for verb, counts in vars(tally).items():
        for reason, count in counts.items():
            say(f"{verb}: {count} ({reason.replace('_', ' ')})")
