"""The features file: a model's mean-pooled hidden states on one evaluation set and pair."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from isomt.errors import IsomtError
from isomt.storage.arrays import opened_arrays, save_arrays
from isomt.storage.files import require_format

FORMAT_VERSION = 1
UNITS_FILE = "units.npz"  # beside the files of one model and evaluation set
SIDES = ("encoder", "decoder")


def sentence_ids(sentences: Iterable[str]) -> np.ndarray:
    """Equal sentences get equal ids, in any file."""
    digests = [hashlib.blake2b(text.encode(), digest_size=8).digest() for text in sentences]
    return np.frombuffer(b"".join(digests), dtype="<u8")


def save_features(path: Path, arrays: dict[str, np.ndarray]) -> None:
    save_arrays(path, {"format_version": FORMAT_VERSION, **arrays})


@dataclass(frozen=True)
class Features:
    """Reads one array at a time, since a file can hold hundreds of megabytes."""

    path: Path

    def __post_init__(self) -> None:
        if "format_version" not in self.names or not self.sides:
            raise IsomtError(
                f"{self.path} is not a features file (it holds: {', '.join(self.names)}). "
                "Save a single points x dimensions array with numpy.save instead."
            )
        require_format(self.path, int(self["format_version"]), FORMAT_VERSION)

    def __getitem__(self, name: str) -> np.ndarray:
        with opened_arrays(self.path) as archive:
            return np.asarray(archive[name])

    @property
    def names(self) -> list[str]:
        with opened_arrays(self.path) as archive:
            return list(archive.files)

    @property
    def sides(self) -> list[str]:
        return [side for side in SIDES if side in self.names]

    def reads_the_source(self, side: str) -> bool:
        """A model with one side is measured on the targets."""
        return side != self.sides[-1]

    @property
    def sentences(self) -> np.ndarray:
        """[row, 2]: the ids of each row's source and target."""
        return np.stack([self["source_id"], self["target_id"]], axis=1)
