import numpy as np
import pytest

from coverage_simulation import SCENARIOS, simulate, simulate_documents, simulate_orders
from isomt import isoscore
from isomt.geometry.clouds import SentenceMeans, TwoModels, language_labels
from isomt.geometry.intervals import debiased_isoscore, units_of
from isomt.geometry.large_units import ratios_of_large_units
from isomt.geometry.metrics import scores_of
from isomt.storage.token_moments import TokenMoments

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


def cloud(points, languages=None, tokens=None):
    tokens = np.arange(1, len(points) + 1) if tokens is None else tokens
    return SentenceMeans(points, points, tokens, SENTENCES[: len(points)], languages)


def test_an_offset_between_languages_is_found_and_removed():
    languages = np.repeat(["ru", "zh"], 150)
    apart = POINTS + 8 * (languages == "ru")[:, None] * np.eye(20)[5]
    found = scores_of(cloud(apart, languages))
    assert found["between_language_share"] == pytest.approx(
        16 / (16 + POINTS.var(0).sum()), abs=0.02
    )
    assert found["probe_accuracy"] == 1
    assert scores_of(cloud(POINTS, languages))["probe_accuracy"] == pytest.approx(0.5, abs=0.1)
    assert found["isoscore_centred"].value == pytest.approx(isoscore(POINTS, debias=True), abs=0.01)
    assert scores_of(cloud(apart))["probe_accuracy"] is None


def along_axes(variances):
    return np.concatenate([np.diag(variances) ** 0.5, -(np.diag(variances) ** 0.5)])


def test_subspace_overlap_top_directions_and_length():
    falling, languages = np.arange(20.0, 0, -1), np.repeat(["ru", "zh"], 40)
    for other, overlap in ((falling, 1), (falling[::-1], 0)):
        points = np.concatenate([along_axes(falling), along_axes(other)])
        assert scores_of(cloud(points, languages))["subspace_overlap"] == pytest.approx(overlap)
    found = scores_of(cloud(along_axes([90, 50, 9, 1, 1, 1.0])))
    assert found["isoscore_without_top"] == pytest.approx(1)
    tokens = RANDOM.integers(2, 40, 300)
    by_length = POINTS + 500 / tokens[:, None] * np.eye(20)[0]
    assert scores_of(cloud(by_length, tokens=tokens))["length_r2"] > 0.99
    assert scores_of(cloud(POINTS, tokens=tokens))["length_r2"] < 0.05


def test_streamed_token_scores_are_those_of_all_tokens_at_once():
    states = POINTS + np.eye(20)[3]
    moments = (
        TokenMoments.of(states[:7]) + TokenMoments.of(states[7:200]) + TokenMoments.of(states[200:])
    )
    directions = states / np.linalg.norm(states, axis=1, keepdims=True)
    cosine = (directions @ directions.T)[np.triu_indices(300, 1)].mean()
    expected = {"isoscore_tokens": isoscore(states), "mean_cosine_tokens": cosine}
    assert scores_of(moments) == pytest.approx(expected)


def test_cka_is_the_u_statistic_of_the_gram_matrices():
    def hsic(first, second):
        grams = [points @ points.T * (1 - np.eye(300)) for points in (first, second)]
        sums, products = [gram.sum() for gram in grams], grams[0] @ grams[1]
        return np.trace(products) + sums[0] * sums[1] / (299 * 298) - 2 * products.sum() / 298

    def cka(other):
        return scores_of(TwoModels(cloud(POINTS), cloud(other)))["cka"]

    noise = np.random.default_rng(1).standard_normal((300, 50))
    related = POINTS[:, :9] + noise[:, :9] + 4
    scale = np.sqrt(hsic(POINTS, POINTS) * hsic(related, related))
    assert cka(related) == pytest.approx(hsic(POINTS, related) / scale)
    assert cka(3 * POINTS[:, ::-1] + 1) == pytest.approx(1) and abs(cka(noise)) < 0.02


def test_each_side_is_labelled_by_the_language_that_varies():
    assert language_labels(["en-ru", "en-zh"], "encoder") == ["ru", "zh"]
    assert language_labels(["ru-en", "zh-en"], "decoder") == ["ru", "zh"]
    assert language_labels(["en-ru", "ru-en", "de-en"], "decoder") == ["ru", "en", "en"]
