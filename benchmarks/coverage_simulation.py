"""Bias of the debiased IsoScore and coverage of its 95% interval, on clouds of known spectrum.

.venv/bin/python benchmarks/coverage_simulation.py
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np

from isomt.geometry.documents import runs_of
from isomt.geometry.intervals import Score, debiased_isoscore
from isomt.geometry.scores import isoscore, score_of_ratio
from isomt.storage.features import sentence_ids

SCENARIOS = ("single", "paired", "pooled")
_DEGREES_OF_FREEDOM = 10  # of the heavier-tailed clouds, which are multivariate t
_CORRELATION = {"paired": 0.8, "pooled": 0.98}
_TOPIC_SHARE, _SHAPE_OF_LENGTHS = 0.3, 3
_FIRST_SET, _SETS_APART = 0.6, 2  # its share of the rows; in deviations of the first component


@dataclass
class Result:
    truth: float
    mean: float
    coverage: float
    plain_mean: float
    width: float  # of the interval
    scored: float  # the share of the draws


def _truth(variances: np.ndarray) -> float:
    return float(score_of_ratio(variances.sum() ** 2 / (variances**2).sum(), len(variances)))


def _outcome(score: Score, truth: float, plain: float) -> tuple[float, ...]:
    low, high = score.estimate().interval
    return score.value, low <= truth <= high, plain, high - low


def _result(truth: float, outcomes: list[tuple[float, ...]]) -> Result:
    """Of the draws that got a score."""
    scored = [outcome for outcome in outcomes if not np.isnan(outcome).any()]
    return Result(truth, *np.mean(scored, axis=0), scored=len(scored) / len(outcomes))


def _runs(lengths: np.ndarray) -> np.ndarray:
    return runs_of(_sentences(len(lengths)), lengths)


@cache
def _sentences(count: int) -> np.ndarray:
    return sentence_ids(map(str, range(2 * count))).reshape(-1, 2)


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
        for name, (score, biased) in estimates.items():
            rows[name].append(_outcome(score, truths[name], biased))
    return {name: _result(truths[name], rows[name]) for name in SCENARIOS}


def simulate_documents(documents: int, n: int, dim: int, draws: int) -> dict[str, Result]:
    """Sentences share part of their state with their document's others. Its length varies."""
    random = np.random.default_rng(0)
    first, second = (np.arange(1.0, dim + 1) ** -power for power in (0.6, 0.7))
    truths = {"single": _truth(first), "paired": _truth(first) - _truth(second)}
    rows = defaultdict(list)
    for _ in range(draws):
        lengths = random.gamma(_SHAPE_OF_LENGTHS, size=documents)
        document = np.sort(random.choice(documents, n, p=lengths / lengths.sum()))
        topics = random.standard_normal((2, documents, dim))[:, document]
        of_rows = random.standard_normal((2, n, dim))
        base, noise = _TOPIC_SHARE**0.5 * topics + (1 - _TOPIC_SHARE) ** 0.5 * of_rows
        r = _CORRELATION["paired"]
        points, other = base * first**0.5, (r * base + (1 - r * r) ** 0.5 * noise) * second**0.5
        plain = {"single": isoscore(points), "paired": isoscore(points) - isoscore(other)}
        units = {"documents": document, "runs": _runs(np.ones(n)), "sentences": np.arange(n)}
        for unit, ids in units.items():
            single, twin = (debiased_isoscore(cloud, np.c_[ids, ids]) for cloud in (points, other))
            for name, score in {"single": single, "paired": single - twin}.items():
                rows[name, unit].append(_outcome(score, truths[name], plain[name]))
    return {
        f"{name} by {unit}": _result(truths[name], found) for (name, unit), found in rows.items()
    }


def simulate_orders(n: int, dim: int, draws: int) -> dict[str, Result]:
    """Independent rows, in the orders in which sets come, by runs as in a study without ids."""
    random, variances = np.random.default_rng(0), np.arange(1.0, dim + 1) ** -0.6
    in_first_set, joined_variances = np.arange(n) < _FIRST_SET * n, variances.copy()
    joined_variances[1] += _SETS_APART**2 * _FIRST_SET * (1 - _FIRST_SET)
    by_part = np.r_[_runs(np.ones(in_first_set.sum())), _runs(np.ones((~in_first_set).sum()))]
    rows, truths = defaultdict(list), {}
    for _ in range(draws):
        points = random.standard_normal((n, dim)) * variances**0.5
        lengths = points[:, 0] + 0.3 * random.standard_normal(n)  # the first component is length
        joined = points + _SETS_APART * np.outer(in_first_set, np.eye(dim)[1])
        for name, (cloud, units, spectrum) in {
            "shuffled, by sentences": (points, np.arange(n), variances),
            "shuffled": (points, _runs(lengths), variances),
            "sorted by length": (points[lengths.argsort()], _runs(np.sort(lengths)), variances),
            "two sets as two parts": (joined, by_part, joined_variances),
            "two sets in one file": (joined, _runs(lengths), joined_variances),
        }.items():
            truths[name], score = _truth(spectrum), debiased_isoscore(cloud, np.c_[units, units])
            rows[name].append(_outcome(score, truths[name], isoscore(cloud)))
    return {name: _result(truths[name], found) for name, found in rows.items()}


def _show(kind: str, results: dict[str, Result]) -> None:
    for name, result in results.items():
        scores = (
            f"{value:.4f}" for value in (result.truth, result.plain_mean, result.mean, result.width)
        )
        bias = result.mean / result.truth - 1
        shares = f"{bias:+.2%}", f"{result.coverage:.1%}", f"{result.scored:.1%}"
        print(kind, name, *scores, *shares, sep="\t", flush=True)


if __name__ == "__main__":
    print("sentences\tscenario\ttruth\tplain\tdebiased\twidth\tbias\tcoverage\tscored")
    for tails in ("gaussian", "heavy"):
        _show(tails, simulate(tails, n=997, dim=512, draws=500))
    for count in (123, 30, 9, 5):  # the first two as in NTREX and in TED's dev set
        _show(f"{count} documents", simulate_documents(count, n=1997, dim=128, draws=1000))
    _show("independent", simulate_orders(n=1997, dim=128, draws=1000))
