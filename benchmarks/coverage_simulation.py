"""Bias of the debiased IsoScore and coverage of its 95% interval, on clouds of known spectrum.

.venv/bin/python benchmarks/coverage_simulation.py
"""

from dataclasses import dataclass

import numpy as np

from isomt.geometry.intervals import debiased_isoscore
from isomt.geometry.scores import isoscore, score_of_ratio

SCENARIOS = ("single", "paired", "pooled")
_DEGREES_OF_FREEDOM = 10  # of the heavier-tailed clouds, which are multivariate t
_CORRELATION = {"paired": 0.8, "pooled": 0.98}


@dataclass
class Result:
    truth: float
    mean: float
    coverage: float
    plain_mean: float


def _truth(variances: np.ndarray) -> float:
    return float(score_of_ratio(variances.sum() ** 2 / (variances**2).sum(), len(variances)))


def simulate(tails: str, n: int, dim: int, draws: int) -> dict[str, Result]:
    random = np.random.default_rng(0)
    first, second = (np.arange(1.0, dim + 1) ** -power for power in (0.6, 0.7))
    truths = {
        "single": _truth(first),
        "paired": _truth(first) - _truth(second),
        "pooled": _truth(first),
    }
    sentences = np.arange(2 * n).reshape(n, 2)
    rows: dict[str, list[tuple[float, bool, float]]] = {name: [] for name in SCENARIOS}
    for _ in range(draws):
        base, noise = random.standard_normal((2, n, dim))
        chi = random.chisquare(_DEGREES_OF_FREEDOM, (n, 1)) / _DEGREES_OF_FREEDOM
        scale = chi**-0.5 if tails == "heavy" else 1
        twins = {name: r * base + (1 - r * r) ** 0.5 * noise for name, r in _CORRELATION.items()}
        points, other = base * scale * first**0.5, twins["paired"] * scale * second**0.5
        pooled = np.concatenate([points, twins["pooled"] * scale * first**0.5])
        single, plain = debiased_isoscore(points, sentences), isoscore(points)
        estimates = {
            "single": (single, plain),
            "paired": (single - debiased_isoscore(other, sentences), plain - isoscore(other)),
            "pooled": (debiased_isoscore(pooled, np.tile(sentences, (2, 1))), isoscore(pooled)),
        }
        for name, (estimate, biased) in estimates.items():
            low, high = estimate.interval
            rows[name].append((estimate.value, low <= truths[name] <= high, biased))
    return {name: Result(truths[name], *np.mean(rows[name], axis=0)) for name in SCENARIOS}


if __name__ == "__main__":
    print("tails\tscenario\ttruth\tplain\tdebiased\tbias\tcoverage")
    for tails in ("gaussian", "heavy"):
        for name, result in simulate(tails, n=997, dim=512, draws=500).items():
            scores = "\t".join(
                f"{value:.4f}" for value in (result.truth, result.plain_mean, result.mean)
            )
            bias = result.mean / result.truth - 1
            print(f"{tails}\t{name}\t{scores}\t{bias:+.2%}\t{result.coverage:.1%}")
