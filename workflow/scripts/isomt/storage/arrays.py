"""Our files of named arrays. Each array has a checksum, which reading it checks."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from isomt.storage.damage import naming_damage
from isomt.storage.files import whole_file


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with whole_file(path) as file:
        np.savez(file, **arrays)


@contextmanager
def opened_arrays(path: Path) -> Iterator[Any]:
    with naming_damage(path), np.load(path, allow_pickle=False) as archive:
        yield archive
