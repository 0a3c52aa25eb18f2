"""Digests of the code and the pins that compute a result. A touch or a move changes none."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from isomt.installation.paths import PACKAGE, RESOURCES, WORKFLOW_ROOT
from isomt.storage.digests import digest, file_digest

_IMPORT = re.compile(r"^ *from isomt\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_PIN = re.compile(r"^ *- (([\w.-]+)[^#\n]*)", re.MULTILINE)
# Those that can change what a costly job gives.
_PINS_THAT_COMPUTE = {
    *("fairseq", "pytorch", "transformers", "sentence-transformers", "sentencepiece"),
    *("sacremoses", "polars", "fasttext", "chardet", "mtdata", "peft", "unbabel-comet"),
}


def _files_of(module: str) -> Iterator[Path]:
    """With those of the packages that it is in."""
    path = PACKAGE
    for name in module.split("."):
        path /= name
        yield from filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py")))


def _files_in(folder: Path, *suffixes: str) -> list[Path]:
    """An editor's swap, lock or backup file is none of them."""
    return [path for path in folder.glob("[!.#]*") if path.suffix in suffixes]


@cache
def _used_by(file: Path) -> list[Path]:
    imported = _IMPORT.findall(file.read_text(errors="replace")) if file.suffix == ".py" else []
    used: list[Path] = []
    for module, names in imported:
        used += (
            path for name in re.findall(r"\w+", names) for path in _files_of(f"{module}.{name}")
        )
        if module == "installation.declarations":  # it finds the other files of its folder
            used += _files_in(file.parent, ".py")
        if "RESOURCES" in names:
            used += _files_in(RESOURCES, ".tsv", ".json")
    return used + _files_in(file.parent, ".html", ".css", ".toml")


def files_behind(module: str) -> set[Path]:
    """All the code and data that a module of the package can reach."""
    reached, waiting = set(), list(_files_of(module))
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += _used_by(file)
    return reached


@cache
def code_digest(module: str, version: int | None = None) -> str:
    """With a version, only the module's own file counts, and the version stands for the rest."""
    files = files_behind(module) if version is None else list(_files_of(module))[-1:]
    return digest([version, sorted(map(file_digest, files))])[:12]


def digest_of_declaration(declared: type) -> str:
    """Of the file that holds a filter step or a format."""
    return code_digest(declared.__module__.removeprefix("isomt."), version=1)


@cache
def pins_digest(env: str, only_those_that_compute: bool) -> str:
    pins = _PIN.findall((WORKFLOW_ROOT / "envs" / f"{env}.yaml").read_text())
    kept = (pin for pin, name in pins if name in _PINS_THAT_COMPUTE or not only_those_that_compute)
    return digest(sorted(map(str.strip, kept)))[:12]
