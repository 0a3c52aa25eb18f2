"""The metrics of states, on clouds whose answer is known."""

import tracemalloc

import numpy as np
import pytest

from isomt import isoscore
from isomt.geometry.clouds import SentenceMeans, TwoModels, language_labels
from isomt.geometry.metrics import OfSample, scores_of
from isomt.geometry.neighbours import MOST_ROWS
from isomt.geometry.projection import projected
from isomt.storage.token_moments import TokenMoments

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.standard_normal((300, 20)) / np.arange(1, 21) ** 0.4
SENTENCES = np.arange(600).reshape(300, 2)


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


def test_standardising_undoes_any_gain_and_leaves_a_constant_dimension_flat():
    def score(points):
        return scores_of(cloud(points))["isoscore_standardised"].value

    assert score(POINTS * np.geomspace(1, 1e4, 20)) == pytest.approx(score(POINTS))
    assert score(POINTS) == pytest.approx(1, abs=0.02)
    rounded = np.c_[POINTS, 1e3 + 1e-5 * RANDOM.standard_normal((300, 20))]
    assert score(rounded) == pytest.approx(19 / 39, abs=0.02)


def test_retrieval_pairs_rows_by_their_text_and_ignores_a_languages_offset():
    def accuracy(german, order, texts=None):
        ids = np.r_[np.c_[np.arange(300) + 1000, np.arange(300)], np.c_[order + 2000, order]]
        points, languages = np.r_[POINTS, german[order]], np.repeat(["ru", "de"], 300)
        ids = ids if texts is None else texts(ids)
        pooled = SentenceMeans(points, points, None, ids, languages, texts=ids)
        return scores_of(pooled, ["retrieval_accuracy"])["retrieval_accuracy"]

    order, half_wrong = RANDOM.permutation(300), POINTS.copy()
    half_wrong[:150] = np.roll(POINTS[:150], 1, axis=0)
    assert accuracy(POINTS + 50, order) == OfSample(1, 300)
    assert accuracy(half_wrong, order) == OfSample(0.5, 300)
    assert accuracy(POINTS, order, lambda ids: ids[:, ::-1]) is None  # both read the same English


def test_neighbours_take_no_more_memory_beyond_their_sample():
    def peak(rows):
        points = RANDOM.standard_normal((rows, 4))
        ids = np.arange(2 * rows).reshape(rows, 2)
        large = SentenceMeans(points, points, None, ids, texts=ids)
        tracemalloc.start()
        found = scores_of(large, ["id_twonn"]) | scores_of(TwoModels(large, large), ["mutual_knn"])
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert found["mutual_knn"] == OfSample(1, MOST_ROWS)
        assert found["id_twonn"].value == pytest.approx(4, abs=0.3)
        return most

    assert peak(10 * MOST_ROWS) < 1.2 * peak(MOST_ROWS) < 8 * MOST_ROWS**2


def test_the_projection_keeps_the_two_widest_directions():
    points = POINTS * np.r_[30, 10, np.full(18, 0.01)]
    rows = list(projected({"en-ru": points[:100], "en-zh": points[100:]}))
    plane = np.array([[row["x"], row["y"]] for row in rows])
    assert np.linalg.norm(plane[0] - plane[-1]) == pytest.approx(
        np.linalg.norm(points[0] - points[-1]), rel=1e-3
    )
    assert (rows[-1]["pair"], rows[-1]["row"]) == ("en-zh", 199) and rows[0]["share"] > 0.999
