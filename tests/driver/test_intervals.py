import numpy as np
import pytest

from coverage_simulation import SCENARIOS, simulate, simulate_documents, simulate_orders
from isomt import isoscore
from isomt.geometry.intervals import debiased_isoscore, units_of
from isomt.geometry.large_units import ratios_of_large_units

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.standard_normal((300, 20)) / np.arange(1, 21) ** 0.4
SENTENCES = np.arange(600).reshape(300, 2)


def test_rows_that_share_a_sentence_on_any_side_are_one_unit():
    sentences = np.array([[1, 2], [3, 4], [5, 2], [6, 7], [7, 5]])
    assert units_of(sentences).tolist() == [0, 1, 0, 0, 0]


def test_copies_of_rows_add_nothing():
    once = debiased_isoscore(POINTS, SENTENCES)
    twice = debiased_isoscore(np.tile(POINTS, (2, 1)), np.tile(SENTENCES, (2, 1)))
    assert once.value == pytest.approx(isoscore(POINTS, debias=True))
    assert twice.estimate().interval == pytest.approx(once.estimate().interval)


def test_the_closed_form_is_the_jackknife():
    sentences = SENTENCES.copy()
    sentences[:120, 0] = 1000 + np.arange(120) % 50  # units of one, two and three rows
    units = units_of(sentences)
    left_out = [
        debiased_isoscore(POINTS[units != unit], sentences[units != unit]).value
        for unit in np.unique(units)
    ]
    slow = np.sqrt((len(left_out) - 1) * np.var(left_out))
    assert debiased_isoscore(POINTS, sentences).standard_error == pytest.approx(slow, rel=0.005)


def test_a_difference_is_paired_by_sentence_and_not_by_position():
    order = RANDOM.permutation(300)
    difference = debiased_isoscore(POINTS, SENTENCES) - debiased_isoscore(
        POINTS[order], SENTENCES[order]
    )
    assert difference.estimate().interval == pytest.approx((0, 0), abs=1e-12)


@pytest.mark.parametrize("tails", ["gaussian", "heavy"])
def test_bias_and_coverage_in_a_small_simulation(tails):
    results = simulate(tails, n=300, dim=48, draws=300)
    assert set(results) == set(SCENARIOS)
    for result in results.values():
        assert abs(result.mean / result.truth - 1) < 0.02
        assert 0.91 <= result.coverage <= 0.99
    assert results["single"].plain_mean < 0.96 * results["single"].truth


def test_with_clustered_sentences_only_intervals_over_documents_or_runs_cover():
    results = simulate_documents(documents=60, n=900, dim=48, draws=400)
    for scenario in ("single", "paired"):
        by_document = results[f"{scenario} by documents"]
        assert abs(by_document.mean / by_document.truth - 1) < 0.02
        assert 0.92 <= by_document.coverage <= 0.97
        assert results[f"{scenario} by sentences"].coverage < 0.8
        assert results[f"{scenario} by runs"].coverage >= 0.92


def test_runs_cost_independent_rows_little_in_any_order():
    results = simulate_orders(n=600, dim=24, draws=200)
    by_sentences = results.pop("shuffled, by sentences")
    assert results.pop("two sets in one file").coverage >= 0.92
    for result in results.values():
        assert abs(result.mean / result.truth - 1) < 0.02 and result.coverage >= 0.92
        assert result.width < 1.3 * by_sentences.width


def test_the_estimator_for_large_units_is_the_usual_one_on_single_rows():
    ratio, _ = ratios_of_large_units(POINTS - POINTS.mean(axis=0), np.arange(300))
    assert (ratio - 1) / 19 == pytest.approx(isoscore(POINTS, debias=True))
