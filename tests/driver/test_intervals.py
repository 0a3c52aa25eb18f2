import numpy as np
import pytest

from coverage_simulation import SCENARIOS, simulate
from isomt import isoscore
from isomt.geometry import explanation
from isomt.geometry.intervals import debiased_isoscore, units_of
from isomt.geometry.measurement import language_labels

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
    assert twice.interval == pytest.approx(once.interval)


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
    assert difference.interval == pytest.approx((0, 0), abs=1e-12)


@pytest.mark.parametrize("tails", ["gaussian", "heavy"])
def test_bias_and_coverage_in_a_small_simulation(tails):
    results = simulate(tails, n=300, dim=48, draws=300)
    assert set(results) == set(SCENARIOS)
    for result in results.values():
        assert abs(result.mean / result.truth - 1) < 0.02
        assert 0.91 <= result.coverage <= 0.99
    assert results["single"].plain_mean < 0.96 * results["single"].truth


def test_an_offset_between_languages_is_found_and_removed():
    labels = np.repeat(["ru", "zh"], 150)
    apart = POINTS + 8 * (labels == "ru")[:, None] * np.eye(20)[5]
    assert explanation.between_share(apart, labels) == pytest.approx(
        16 / (16 + POINTS.var(0).sum()), abs=0.02
    )
    assert explanation.probe_accuracy(apart, labels, SENTENCES) == 1
    assert explanation.probe_accuracy(POINTS, labels, SENTENCES) == pytest.approx(0.5, abs=0.1)
    assert isoscore(explanation.centre_each(apart, labels)) == pytest.approx(
        isoscore(POINTS), abs=0.01
    )


def test_subspace_overlap_top_directions_and_length():
    axes = np.eye(20)
    assert explanation.subspace_overlap([axes, axes]) == 1
    assert explanation.subspace_overlap([axes, axes[:, ::-1]]) == 0
    assert explanation.isoscore_without_top(np.array([90, 50, 9, 1, 1, 1.0])) == 1
    tokens = RANDOM.integers(2, 40, 300)
    by_length = POINTS + 500 / tokens[:, None] * axes[0]
    assert explanation.length_share(by_length, axes[0], tokens) > 0.99
    assert explanation.length_share(POINTS, axes[0], tokens) < 0.05


def test_each_side_is_labelled_by_the_language_that_varies():
    assert language_labels(["en-ru", "en-zh"], "encoder") == ["ru", "zh"]
    assert language_labels(["ru-en", "zh-en"], "decoder") == ["ru", "zh"]
    assert language_labels(["en-ru", "ru-en", "de-en"], "decoder") == ["ru", "en", "en"]
