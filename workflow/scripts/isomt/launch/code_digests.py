"""For the cheap jobs: a digest of all that a stage's results can depend on besides its inputs.

It covers the whole package but for what the stage may not import, which the import contracts in
pyproject.toml enforce. So a new module or data file is covered without anyone thinking of it.
"""

from pathlib import Path

from isomt.installation import PACKAGE, RESOURCES
from isomt.storage.digests import digest, file_digest

_OUT_OF_REACH = {
    "cli.py",
    "results.py",
    "launch",
    "study",
    "corpus",
    "translation",
    "downloads",
    "bundle",
}
_SUFFIXES = {".py", ".html", ".tsv", ".json"}


def _is_source(path: Path) -> bool:
    """An editor's swap, lock or backup file is not."""
    return path.suffix in _SUFFIXES and not path.name.startswith((".", "#")) and path.is_file()


def files_behind(stage: str) -> list[Path]:
    skipped = _OUT_OF_REACH | ({"report"} - {stage})
    reachable = [entry for entry in PACKAGE.iterdir() if entry.name not in skipped]
    files = [path for entry in reachable for path in (entry, *entry.glob("**/*"))]
    if stage == "report":
        files += RESOURCES.iterdir()
    return list(filter(_is_source, files))


def code_digest(stage: str) -> str:
    """An edit changes it, and a touch or a move does not."""
    return digest(sorted(map(file_digest, files_behind(stage))))[:12]
