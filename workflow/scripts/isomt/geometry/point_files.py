"""Scoring a user's file: a .npy of any size, another tool's tensors, or a features file."""

import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from isomt.errors import IsomtError
from isomt.geometry import tensor_files
from isomt.geometry.documents import Documents
from isomt.geometry.intervals import are_large, debiased_isoscore, streamed_estimate
from isomt.geometry.outliers import warn_if_decisive
from isomt.geometry.points import (
    UNKNOWN_TYPE,
    Centring,
    block_starts,
    blocks_of,
    check_shape,
    kept_rows,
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
    if mapped.ndim == 3:
        return _measure_named({tensor_files.UNNAMED: mapped})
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

    def measure(kept: np.ndarray | None) -> tuple[Spread, Json]:
        chosen = rows if kept is None else partial(kept_rows, rows, kept)
        centring, units = Centring.of(chosen), ids if kept is None else ids[kept]
        spread = replace(Spread.of_blocks(chosen, centring), dim=dim)
        return spread, _summary(spread, *streamed_estimate(chosen, centring, spread, units))

    return _with_warning_of_far_rows(measure)


def _with_warning_of_far_rows(measure: Callable[[np.ndarray | None], tuple[Spread, Json]]) -> Json:
    """`measure` scores all the rows, or those of a mask."""

    def isoscores(summary: Json) -> list[float]:
        return list(np.array([summary["isoscore"], summary["isoscore_debiased"]], float))

    spread, summary = measure(None)
    named = dict(zip(("IsoScore", "the debiased one"), isoscores(summary), strict=True))
    warn_if_decisive([spread], named, lambda kept: isoscores(measure(kept)[1]))
    return summary


def _measure_layer(points: np.ndarray, sentences: np.ndarray) -> Json:
    def measure(kept: np.ndarray | None) -> tuple[Spread, Json]:
        rows = slice(None) if kept is None else kept
        spread, debiased = Spread.of(points[rows]), debiased_isoscore(points[rows], sentences[rows])
        return spread, _summary(spread, debiased.value, *debiased.estimate().interval)

    return _with_warning_of_far_rows(measure)


def _measure_rows(points: np.ndarray) -> Json:
    points = tensor_files.in_a_known_type(np.asarray(points))
    check_shape(points.shape, points.dtype)
    ids = row_ids(blocks_of(points)())
    return _measure_layer(points, np.c_[ids, ids])


def _layers_in(content: Any) -> list[np.ndarray]:
    """Of an array, or of a list with one for each layer or for each sentence's vector."""
    if isinstance(content, list | tuple):
        dimensions = {getattr(entry, "ndim", 0) for entry in content}
        if dimensions == {1} and len({len(entry) for entry in content}) == 1:
            return [np.stack(content)]
        return list(content) if dimensions == {2} else []
    if getattr(content, "ndim", 0) not in (2, 3) or content.dtype.kind in "iub":
        return []
    return list(content.swapaxes(0, 1)) if content.ndim == 3 else [content]


def _require_sentences_first(name: str, content: Any) -> None:
    """No model has more layers than a usable set has sentences."""
    if isinstance(content, np.ndarray) and content.ndim == 3 and len(content) < content.shape[1]:
        raise IsomtError(
            f"'{name}' has the shape {content.shape}, with fewer sentences than layers. Its axes "
            "must be [sentence, layer, dimension]: swap the first two, or average over tokens."
        )
    if isinstance(content, list | tuple) and len(set(map(len, _layers_in(content)))) > 1:
        raise IsomtError(
            f"the arrays of '{name}' differ in their number of rows, so they are not layers. If "
            "each is one sentence's tokens, average it, and save the means as one array."
        )


def _measure_named(contents: dict[str, Any]) -> Json:
    layers = {name: _layers_in(content) for name, content in contents.items()}
    wanted = "floats in 2 axes (points x dimensions) or in 3 (sentences x layers x dimensions)"
    if not any(layers.values()):
        raise IsomtError(f"it holds no array of {wanted}.")
    for name, content in contents.items():
        _require_sentences_first(name, content)
        if not layers[name]:
            warnings.warn(f"'{name}' is left out, since it is no array of {wanted}.", stacklevel=1)
    scores = {name: list(map(_measure_rows, found)) for name, found in layers.items() if found}
    (first, *rest) = (score for of_name in scores.values() for score in of_name)
    return scores if rest else first


def _measure_features(file: Features) -> Json:
    if not file.path.with_name(UNITS_FILE).exists():
        warnings.warn(
            f"There is no {UNITS_FILE} beside this file to say which sentences share a document, "
            "so the rows are cut into blocks, and each block counts as one document. Run the "
            f"study to its end, or copy {UNITS_FILE} too.",
            stacklevel=1,
        )
    units = Documents.beside([file]).in_place_of(file.sentences)
    return {
        side: [_measure_layer(points, units) for points in file[side].swapaxes(0, 1)]
        for side in file.sides
    }


def measure_file(path: Path) -> Json:
    """One cloud's scores; or for each side or named array, a list of them by layer."""
    try:
        with path.open("rb") as file:
            start = file.read(9)
        if start.startswith(_NPY):
            return _measure_array(path)
        if start.startswith(b"PK\3\4"):
            if member := tensor_files.pickle_in(path):
                return _measure_named(tensor_files.read_torch(path, member))
            return _measure_features(Features(path))
        if start[8:] == b"{":  # after the length of its header
            return _measure_named(tensor_files.read_safetensors(path))
        raise IsomtError(
            "it is neither a .npy, .pt or .safetensors file, nor a features file. Save it with "
            "numpy.save, or with torch.save of PyTorch 1.6 or later."
        )
    except OSError as error:
        raise IsomtError(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise IsomtError(
            error if str(error).startswith(f"{path} ") else f"{path}: {error}"
        ) from None
