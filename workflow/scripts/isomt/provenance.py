"""The record of what made a study's results, and the joining of its many small tables."""

import os
from importlib.metadata import distributions
from pathlib import Path

from isomt.files import atomic, file_digest, read_json, write_json, write_tsv

FORMAT_VERSION = 1


def record_packages(output: Path) -> None:
    """List the packages of the conda env that this runs in."""
    records = map(read_json, Path(os.environ["CONDA_PREFIX"], "conda-meta").glob("*.json"))
    rows = [(it["name"], it["version"], it["build"]) for it in records]
    from_pip = (it for it in distributions() if (it.read_text("INSTALLER") or "").strip() == "pip")
    rows += [(it.metadata["Name"], it.version, "pip") for it in from_pip]
    columns = ("package", "version", "build")
    write_tsv(output, columns, (dict(zip(columns, row, strict=True)) for row in sorted(rows)))


def record_provenance(
    parts: list[Path], model_files: list[Path], models: list[Path], output: Path
) -> None:
    """Gather the digests of all text and of all models that came from outside."""
    trained = {
        "/".join(path.parts[-6:-1]): {
            key: it for key, it in read_json(path).items() if key != "lineage"
        }
        for path in models
    }
    provenance = {
        "format_version": FORMAT_VERSION,
        "text_sha256": {
            name: it for path in parts for name, it in read_json(path)["sha256"].items()
        },
        "model_sha256": {str(path): file_digest(path) for path in model_files},
        "trained": trained,
    }
    write_json(output, provenance)


def join_tables(pieces: list[Path], output: Path) -> None:
    """Join TSV files that have the same columns."""
    with atomic(output) as partial, partial.open("wb") as joined:
        first_header = None
        for piece in pieces:
            header, rows = piece.read_bytes().split(b"\n", 1)
            if first_header is None:
                first_header = header
                joined.write(header + b"\n")
            elif header != first_header:
                raise RuntimeError(f"{piece} does not have the columns of {pieces[0]}")
            joined.write(rows)
