"""Naming content by its SHA-256."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def file_digest(path: Path, without: str = "") -> str:
    """Of a folder, a digest of its visible files' names and contents, but for one."""
    if path.is_dir():
        names = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
        visible = (name for name in names if _is_visible(name) and str(name) != without)
        return digest({name.as_posix(): file_digest(path / name) for name in visible})
    sha = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            sha.update(block)
    return sha.hexdigest()


def code_folder_digest(folder: Path) -> str:
    """Without what Python and editors leave beside the code."""
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    code = (
        name
        for name in filter(_is_visible, names)
        if "__pycache__" not in name.parts and not name.name.endswith(("~", "#"))
    )
    return digest({name.as_posix(): file_digest(folder / name) for name in code})


def _is_visible(name: Path) -> bool:
    return not any(part.startswith(".") for part in name.parts)


def text_digest(lines: Iterable[str]) -> str:
    sha = hashlib.sha256()
    for line in lines:
        sha.update(f"{line}\n".encode())
    return sha.hexdigest()


def digest(content: Any) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
