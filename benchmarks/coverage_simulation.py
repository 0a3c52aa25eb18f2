"""Bias of the debiased IsoScore and coverage of its 95% interval, on clouds of known spectrum.

.venv/bin/python benchmarks/coverage_simulation.py
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from isomt.geometry.intervals import Estimate, debiased_isoscore
from isomt.geometry.scores import isoscore, score_of_ratio

SCENARIOS = ("single", "paired", "pooled")
_DEGREES_OF_FREEDOM = 10  # of the heavier-tailed clouds, which are multivariate t
_CORRELATION = {"paired": 0.8, "pooled": 0.98}
_TOPIC_SHARE, _SHAPE_OF_LENGTHS = 0.3, 3


@dataclass
class Result:
    truth: float
    mean: float
    coverage: float
    plain_mean: float
    standard_error: float


def _truth(variances: np.ndarray) -> float:
    return float(score_of_ratio(variances.sum() ** 2 / (variances**2).sum(), len(variances)))


def _outcome(estimate: Estimate, truth: float, plain: float) -> tuple[float, ...]:
    low, high = estimate.interval
    return estimate.value, low <= truth <= high, plain, estimate.standard_error


def simulate(tails: str, n: int, dim: int, draws: int) -> dict[str, Result]:
    random = np.random.default_rng(0)
    first, second = (np.arange(1.0, dim + 1) ** -power for power in (0.6, 0.7))
    truths = {
        "single": _truth(first),
        "paired": _truth(first) - _truth(second),
        "pooled": _truth(first),
    }
    sentences = np.arange(2 * n).reshape(n, 2)
    rows = defaultdict(list)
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
            rows[name].append(_outcome(estimate, truths[name], biased))
    return {name: Result(truths[name], *np.mean(rows[name], axis=0)) for name in SCENARIOS}


def simulate_documents(documents: int, n: int, dim: int, draws: int) -> dict[str, Result]:
    """Sentences share part of their state with their document's others. Its length varies."""
    random = np.random.default_rng(0)
    first, second = (np.arange(1.0, dim + 1) ** -power for power in (0.6, 0.7))
    truths = {"single": _truth(first), "paired": _truth(first) - _truth(second)}
    rows = defaultdict(list)
    for _ in range(draws):
        lengths = random.gamma(_SHAPE_OF_LENGTHS, size=documents)
        document = random.choice(documents, n, p=lengths / lengths.sum())
        topics = random.standard_normal((2, documents, dim))[:, document]
        own = random.standard_normal((2, n, dim))
        base, noise = _TOPIC_SHARE**0.5 * topics + (1 - _TOPIC_SHARE) ** 0.5 * own
        r = _CORRELATION["paired"]
        points, other = base * first**0.5, (r * base + (1 - r * r) ** 0.5 * noise) * second**0.5
        plain = {"single": isoscore(points), "paired": isoscore(points) - isoscore(other)}
        for unit, ids in {"documents": document, "sentences": np.arange(n)}.items():
            single, twin = (debiased_isoscore(cloud, np.c_[ids, ids]) for cloud in (points, other))
            for name, estimate in {"single": single, "paired": single - twin}.items():
                rows[name, unit].append(_outcome(estimate, truths[name], plain[name]))
    return {
        f"{name} by {unit}": Result(truths[name], *np.mean(found, axis=0))
        for (name, unit), found in rows.items()
    }


def _show(kind: str, results: dict[str, Result]) -> None:
    for name, result in results.items():
        scores = (
            f"{value:.4f}"
            for value in (result.truth, result.plain_mean, result.mean, result.standard_error)
        )
        bias = result.mean / result.truth - 1
        print(kind, name, *scores, f"{bias:+.2%}", f"{result.coverage:.1%}", sep="\t", flush=True)


if __name__ == "__main__":
    print("sentences\tscenario\ttruth\tplain\tdebiased\tSE\tbias\tcoverage")
    for tails in ("gaussian", "heavy"):
        _show(tails, simulate(tails, n=997, dim=512, draws=500))
    for count in (123, 30):  # as in NTREX and in TED's dev set
        _show(f"{count} documents", simulate_documents(count, n=1997, dim=128, draws=1000))
