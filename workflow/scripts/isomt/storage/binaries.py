"""A folder of binarised text. Its contents.json has the digest that names the models of it."""

from pathlib import Path

from isomt.storage.digests import file_digest
from isomt.storage.files import read_json, write_json

_CONTENTS = "contents.json"


def describe(folder: Path, pair: str, rows: int) -> None:
    write_json(folder / _CONTENTS, {"pair": pair, "rows": rows, "digest": file_digest(folder)})


def stated_digest(folder: Path) -> str:
    way_out = f"Delete {folder} and start again, and it is made anew."
    return str(read_json(folder / _CONTENTS, way_out)["digest"])


def is_as_stated(folder: Path) -> bool:
    return file_digest(folder, without=_CONTENTS) == stated_digest(folder)
