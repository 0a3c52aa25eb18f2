"""The record of what made a study's results."""

import os
from importlib.metadata import distributions
from pathlib import Path

from isomt.storage.digests import file_digest
from isomt.storage.files import read_json, write_json, write_tsv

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
        fields = read_json(record)
        del fields["lineage"]
        trained[fields["model"]] = fields
    provenance = {
        "format_version": FORMAT_VERSION,
        "text_sha256": text_digests,
        "model_sha256": {str(path): file_digest(path) for path in model_files},
        "model_commits": {
            str(path): commit for path in model_files if (commit := _hub_commit(path))
        },
        "trained": trained,
    }
    write_json(output, provenance)
