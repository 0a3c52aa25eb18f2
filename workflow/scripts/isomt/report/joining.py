"""A study's many small tables as one."""

from pathlib import Path

from isomt.analyses.score_tables import ScoreTable
from isomt.storage.columns import METRIC_COLUMNS, SYSTEM_COLUMNS
from isomt.storage.files import read_tsv, write_tsv
from isomt.storage.left_out import present


def _header_of(table: Path) -> str:
    with table.open(encoding="utf-8") as file:
        return file.readline().rstrip("\n")


def join_tables(pieces: list[Path], output: Path) -> None:
    """Join score tables, or TSV files that have the same columns. Diverged models have none."""
    if not (pieces := present(pieces)):
        write_tsv(output, SYSTEM_COLUMNS, [])
        return
    if pieces[0].suffix == ".npz":
        tables = map(ScoreTable.load, pieces)
        write_tsv(output, METRIC_COLUMNS, (row for table in tables for row in table.records()))
        return
    header = _header_of(pieces[0])
    for piece in pieces:
        if _header_of(piece) != header:
            raise RuntimeError(f"{piece} does not have the columns of {pieces[0]}")
    write_tsv(output, header.split("\t"), (row for piece in pieces for row in read_tsv(piece)))
