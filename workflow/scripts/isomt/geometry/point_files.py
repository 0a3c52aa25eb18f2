"""Scoring a user's file: a .npy of any size, read in blocks, or a features file."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from isomt.errors import IsomtError
from isomt.geometry.intervals import debiased_isoscore
from isomt.geometry.scores import Spread, block_starts, check_shape
from isomt.specs import Json
from isomt.storage.features import Features


def _summary(spread: Spread, debiased: float) -> Json:
    return {
        "isoscore": spread.isoscore(),
        "isoscore_debiased": debiased if np.isfinite(debiased) else None,
        "id": spread.intrinsic_dimension(),
        "n": spread.n,
        "dim": spread.dim,
    }


def _measure_array(path: Path) -> Json:
    try:
        mapped = np.load(path, mmap_mode="r", allow_pickle=False)
    except ValueError as error:
        fault = (
            "holds pickled objects, which are refused" if "objects" in str(error) else "is cut off"
        )
        raise IsomtError(f"it {fault}. Save a plain array of numbers with numpy.save.") from None
    check_shape(mapped.shape, mapped.dtype)
    (n, dim), dtype, offset = mapped.shape, mapped.dtype, mapped.offset
    starts = block_starts(n, dim)

    def blocks() -> Iterator[np.ndarray]:
        # Read and not mapped, since mapped pages count against a job's memory.
        with path.open("rb") as file:

            def read(first: int, count: int) -> np.ndarray:
                file.seek(offset + first * dtype.itemsize)
                return np.fromfile(file, dtype, count)

            for start in starts:
                rows = min(starts.step, n - start)
                if mapped.flags.c_contiguous:
                    yield read(start * dim, rows * dim).reshape(rows, dim)
                else:
                    yield np.stack(
                        [read(column * n + start, rows) for column in range(dim)], axis=1
                    )

    spread = Spread.of_blocks(blocks)
    return _summary(spread, spread.isoscore(debias=True))


def _measure_features(file: Features) -> Json:
    return {
        side: [
            _summary(Spread.of(points), debiased_isoscore(points, file.sentences).value)
            for points in file[side].swapaxes(0, 1)
        ]
        for side in file.sides
    }


def measure_file(path: Path) -> Json:
    """A .npy's scores; for a features file, each side's list of them, by layer."""
    try:
        with path.open("rb") as file:
            start = file.read(6)
        if start == b"\x93NUMPY":
            return _measure_array(path)
        if start.startswith(b"PK"):
            return _measure_features(Features(path))
        raise IsomtError("it is neither a .npy file nor a features file. Save it with numpy.save.")
    except OSError as error:
        raise IsomtError(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise IsomtError(
            error if str(error).startswith(f"{path} ") else f"{path}: {error}"
        ) from None
