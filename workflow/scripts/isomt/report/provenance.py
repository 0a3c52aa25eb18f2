"""The record of what made a study's results, and the joining of its many small tables."""

import os
from importlib.metadata import distributions
from pathlib import Path

from isomt.storage.columns import SYSTEM_COLUMNS
from isomt.storage.digests import file_digest
from isomt.storage.files import read_json, read_tsv, write_json, write_tsv
from isomt.storage.left_out import present

FORMAT_VERSION = 1


def record_packages(output: Path) -> None:
    """List the packages of the conda env that this runs in."""
    records = map(read_json, Path(os.environ["CONDA_PREFIX"], "conda-meta").glob("*.json"))
    rows = [(record["name"], record["version"], record["build"]) for record in records]
    for package in distributions():
        if (package.read_text("INSTALLER") or "").strip() == "pip":
            rows.append((package.metadata["Name"], package.version, "pip"))
    columns = ("package", "version", "build")
    write_tsv(output, columns, (dict(zip(columns, row, strict=True)) for row in sorted(rows)))


def _hub_commit(folder: Path) -> str | None:
    """From the record that the hub's client keeps of each file."""
    record = folder / ".cache/huggingface/download/config.json.metadata"
    return record.read_text().split()[0] if record.is_file() else None


def record_provenance(
    parts: list[Path], model_files: list[Path], models: list[Path], output: Path
) -> None:
    """Gather the digests of all text and of all models that came from outside."""
    text_digests: dict[str, str] = {}
    trained = {}
    for record in parts:
        text_digests |= read_json(record)["sha256"]
    for record in models:
        model_id = "/".join(record.parts[-6:-1])
        trained[model_id] = read_json(record)
        del trained[model_id]["lineage"]
    provenance = {
        "format_version": FORMAT_VERSION,
        "text_sha256": text_digests,
        "model_sha256": {str(path): file_digest(path) for path in model_files},
        "model_commits": {str(path): own for path in model_files if (own := _hub_commit(path))},
        "trained": trained,
    }
    write_json(output, provenance)


def _header_of(table: Path) -> str:
    with table.open(encoding="utf-8") as file:
        return file.readline().rstrip("\n")


def join_tables(pieces: list[Path], output: Path) -> None:
    """Join TSV files that have the same columns. Diverged models have none."""
    if not (pieces := present(pieces)):
        write_tsv(output, SYSTEM_COLUMNS, [])
        return
    header = _header_of(pieces[0])
    for piece in pieces:
        if _header_of(piece) != header:
            raise RuntimeError(f"{piece} does not have the columns of {pieces[0]}")
    # By cells, so that text in a stored piece gets its mark against formulas too.
    write_tsv(output, header.split("\t"), (row for piece in pieces for row in read_tsv(piece)))
