"""An array of a study's features, which knows the independent unit of each of its rows."""

from typing import Any

import numpy as np


class StudyFeatures(np.ndarray):
    """Indexing and arithmetic keep `units`. Anything that may reorder the rows drops it."""

    units: np.ndarray | None = None

    @classmethod
    def of(cls, points: np.ndarray, units: np.ndarray | None) -> "StudyFeatures":
        features = np.asarray(points).view(cls)
        features.units = units
        return features

    def __getitem__(self, key: Any) -> Any:
        chosen = np.asarray(self)[key]
        if self.units is None or np.ndim(chosen) != 2:
            return chosen
        of_each_cell = np.broadcast_to(self.units[:, None], self.shape)[key]
        return self.of(chosen, of_each_cell[:, 0] if chosen.size else None)

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(np.asarray, options["out"]))
        plain = (
            np.asarray(given) if isinstance(given, StudyFeatures) else given for given in inputs
        )
        result = getattr(ufunc, method)(*plain, **options)
        keeps_rows = method == "__call__" and (ufunc is not np.matmul or inputs[0] is self)
        if keeps_rows and self.units is not None and np.shape(result)[:-1] == self.units.shape:
            return self.of(result, self.units)
        return result

    def astype(self, *arguments: Any, **options: Any) -> Any:
        return self.of(np.asarray(self).astype(*arguments, **options), self.units)

    def copy(self, order: Any = "C") -> Any:
        return self.of(np.asarray(self).copy(order), self.units)
