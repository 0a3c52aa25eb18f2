"""Scoring a user's file: a .npy of any size, read in blocks, or a features file."""

import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from isomt.errors import IsomtError
from isomt.geometry.documents import Documents
from isomt.geometry.intervals import are_large, debiased_isoscore, streamed_estimate
from isomt.geometry.points import (
    UNKNOWN_TYPE,
    Centring,
    block_starts,
    blocks_of,
    check_shape,
    narrowed,
)
from isomt.geometry.repeats import row_ids
from isomt.geometry.scores import Spread
from isomt.specs import Json
from isomt.storage.features import UNITS_FILE, Features

_NPY = b"\x93NUMPY"


def _summary(spread: Spread, debiased: float, low: float, high: float) -> Json:
    scores = {
        "isoscore": spread.isoscore(),
        "isoscore_debiased": debiased,
        "id": spread.intrinsic_dimension(),
        "n": spread.n,
        "dim": spread.dim,
        "isoscore_debiased_low": low,
        "isoscore_debiased_high": high,
    }
    return {name: value if np.isfinite(value) else None for name, value in scores.items()}


def _measure_array(path: Path) -> Json:
    try:
        mapped = np.load(path, mmap_mode="r", allow_pickle=False)
    except ValueError as error:
        if "descr" in str(error):
            raise IsomtError(UNKNOWN_TYPE) from None
        fault = (
            "holds pickled objects, which are refused" if "objects" in str(error) else "is cut off"
        )
        raise IsomtError(f"it {fault}. Save a plain array of numbers with numpy.save.") from None
    with path.open("rb") as file:
        file.seek(mapped.offset + mapped.nbytes)
        if file.read(len(_NPY)) == _NPY:
            raise IsomtError(
                "it holds several arrays, saved one after another. Join them with "
                "numpy.concatenate, and save that."
            )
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

    ids = row_ids(blocks())
    if are_large(np.unique(ids, return_counts=True)[1]):  # mostly repeats, which take all the rows
        return _measure_layer(mapped, np.c_[ids, ids])
    rows = blocks_of(narrowed(mapped)) if dim > n else blocks
    centring = Centring.of(rows)
    spread = replace(Spread.of_blocks(rows, centring), dim=dim)
    spread.warn_of_far_point()
    return _summary(spread, *streamed_estimate(rows, centring, spread, ids))


def _measure_layer(points: np.ndarray, sentences: np.ndarray) -> Json:
    spread, debiased = Spread.of(points), debiased_isoscore(points, sentences)
    spread.warn_of_far_point()
    return _summary(spread, debiased.value, *debiased.estimate().interval)


def _measure_features(file: Features) -> Json:
    if not file.path.with_name(UNITS_FILE).exists():
        warnings.warn(
            f"There is no {UNITS_FILE} beside it, so runs of rows stand in for any documents. Run "
            "the study to its end, or copy that file too.",
            stacklevel=1,
        )
    units = Documents.beside([file]).in_place_of(file.sentences)
    return {
        side: [_measure_layer(points, units) for points in file[side].swapaxes(0, 1)]
        for side in file.sides
    }


def measure_file(path: Path) -> Json:
    """A .npy's scores; for a features file, each side's list of them, by layer."""
    try:
        with path.open("rb") as file:
            start = file.read(6)
        if start == _NPY:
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
