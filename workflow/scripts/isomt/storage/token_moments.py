"""What is kept of a layer's token states: their moments, whose size does not grow with the text."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from isomt.storage.arrays import opened_arrays, save_arrays


@dataclass(frozen=True)
class TokenMoments:
    count: int
    mean: np.ndarray
    scatter: np.ndarray  # around the mean
    direction_sum: np.ndarray  # of the states at length 1

    @classmethod
    def of(cls, states: np.ndarray) -> "TokenMoments":
        states = states.astype(np.float64)
        mean = states.mean(axis=0)
        centred = states - mean
        directions = states / np.linalg.norm(states, axis=1, keepdims=True)
        return cls(len(states), mean, centred.T @ centred, directions.sum(axis=0))

    def __add__(self, other: "TokenMoments") -> "TokenMoments":
        """The update of Chan, Golub and LeVeque, which stays exact under a large mean."""
        count, shift = self.count + other.count, other.mean - self.mean
        between = np.outer(shift, shift) * (self.count * other.count / count)
        return TokenMoments(
            count,
            self.mean + shift * (other.count / count),
            self.scatter + other.scatter + between,
            self.direction_sum + other.direction_sum,
        )


def save_moments(path: Path, layers: list[TokenMoments]) -> None:
    arrays = {
        entry.name: np.stack([getattr(layer, entry.name) for layer in layers])
        for entry in fields(TokenMoments)
    }
    save_arrays(path, arrays)


def load_moments(path: Path) -> list[TokenMoments]:
    with opened_arrays(path) as archive:
        arrays = [archive[entry.name] for entry in fields(TokenMoments)]
    return [TokenMoments(*layer) for layer in zip(*arrays, strict=True)]
