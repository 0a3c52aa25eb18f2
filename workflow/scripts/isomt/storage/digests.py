"""Naming content by its SHA-256."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def file_digest(path: Path, without: str = "") -> str:
    """Of a folder, a digest of its visible files' names and contents, but for one."""
    if path.is_dir():
        names = (name for name in visible_files(path) if name != without)
        return digest({name: file_digest(path / name) for name in names})
    sha = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            sha.update(block)
    return sha.hexdigest()


def code_folder_digest(folder: Path) -> str:
    """Without what Python and editors leave beside the code."""
    code = (
        name
        for name in visible_files(folder)
        if "__pycache__" not in name.split("/") and not name.endswith(("~", "#"))
    )
    return digest({name: file_digest(folder / name) for name in code})


def visible_files(folder: Path) -> list[str]:
    names = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    return [name for name in names if "/." not in f"/{name}"]


def text_digest(lines: Iterable[str]) -> str:
    sha = hashlib.sha256()
    for line in lines:
        sha.update(f"{line}\n".encode())
    return sha.hexdigest()


def digest(content: Any) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
