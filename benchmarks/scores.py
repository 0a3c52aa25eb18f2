"""IsoScore with ID beside the reference packages, and the memory of `isomt measure`.

make test-envs
OMP_NUM_THREADS=1 PYTHONPATH=workflow/scripts \
        cache/envs/by-name/peers/bin/python benchmarks/scores.py
"""

import tempfile
import timeit
from pathlib import Path

import numpy as np

from isomt import isoscore
from isomt.geometry.scores import Spread
from processes import run

DIM = 512


def cloud(n: int, seed: int) -> np.ndarray:
    noise = np.random.default_rng(seed).standard_normal((n, DIM), np.float32)
    return noise * np.arange(1, DIM + 1, dtype=np.float32) ** -0.3


def memory() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "points.npy")
        with path.open("wb") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (2_000_000, DIM)}
            np.lib.format.write_array_header_1_0(file, header)
            for seed in range(400):
                cloud(5000, seed).tofile(file)
        cost = run(".venv/bin/isomt", "measure", path, "--json")
    print(f"2M x {DIM}\t{cost.seconds:.0f} s\t{cost.peak_gigabytes:.2f} GB\t{cost.output}", end="")


def speed() -> None:
    # Imported late: a child's peak memory starts from its parent's.
    from IsoScore.IsoScore import IsoScore
    from skdim.id import lPCA

    points = cloud(3400, 0).astype(np.float64) + 1
    far_off = points + 1e9
    contenders = {
        "one float64 product": lambda: points.T @ points,
        "isomt.isoscore": lambda: isoscore(points),
        "the same under a huge mean": lambda: isoscore(far_off),
        "the IsoScore package": lambda: IsoScore(points),
        "with ID, the packages": lambda: (IsoScore(points), lPCA(ver="FO").fit(points)),
        "with ID, isomt": lambda: Spread.of(points).intrinsic_dimension(),
    }
    best = dict.fromkeys(contenders, np.inf)
    for _ in range(15):  # in turns, so that all meet the same disturbances
        for name, score in contenders.items():
            best[name] = min(best[name], timeit.timeit(score, number=1))
    for name, seconds in best.items():
        ratio = seconds / best["one float64 product"]
        print(f"scoring 3,400 x {DIM}\t{name}\t{1e3 * seconds:.1f} ms\t{ratio:.2f} products")


if __name__ == "__main__":
    memory()
    speed()
