import numpy as np
import pytest
import torch
from ckatorch import cka_base
from IsoScore.IsoScore import IsoScore
from skdim.id import TwoNN, lPCA
from sklearn.neighbors import NearestNeighbors

from isomt import cka, compare, estimate, intrinsic_dimension, isoscore
from isomt.geometry.clouds import SentenceMeans, TwoModels
from isomt.geometry.metrics import scores_of
from isomt.storage.token_moments import TokenMoments


@pytest.mark.parametrize(("n", "dim"), [(50, 2), (300, 16), (997, 64), (1500, 512)])
@pytest.mark.parametrize("decay", [0, 0.3, 1])
def test_scores_agree_with_the_reference_packages(n, dim, decay):
    points = np.random.default_rng(n).standard_normal((n, dim)) / np.arange(1, dim + 1) ** decay + 3
    assert isoscore(points) == pytest.approx(float(IsoScore(points)), abs=1e-6)
    assert intrinsic_dimension(points) == lPCA(ver="FO").fit(points).dimension_ / dim


@pytest.mark.parametrize(("n", "dim"), [(20, 64), (500, 16)])
def test_cka_agrees_with_ckatorch(n, dim):
    first, noise = np.random.default_rng(n).standard_normal((2, n, dim)) + 2
    second = (first + noise)[:, ::2]
    sentences = np.arange(2 * n).reshape(n, 2)
    clouds = (SentenceMeans(points, points, None, sentences) for points in (first, second))
    theirs = cka_base(torch.tensor(first), torch.tensor(second), unbiased=True)
    assert scores_of(TwoModels(*clouds))["cka"] == pytest.approx(float(theirs), abs=1e-6)


def test_streamed_tokens_agree_with_the_isoscore_package_on_all_states():
    states = np.random.default_rng(0).standard_normal((900, 32)) / np.arange(1, 33) ** 0.5 + 50
    first, *rest = map(TokenMoments.of, np.array_split(states, 7))
    streamed = scores_of(sum(rest, first))["isoscore_tokens"]
    assert streamed == pytest.approx(float(IsoScore(states)), abs=1e-6)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_tensors_with_gradients_and_narrow_types(dtype):
    tensor = torch.randn(50, 6).to(dtype).requires_grad_()
    expected = estimate(tensor.detach().double().numpy())
    assert estimate(tensor, units=torch.arange(50)) == estimate(list(tensor)) == expected
    assert cka(tensor, tensor) == pytest.approx(1) and compare(tensor, tensor).value == 0


def sentence_means(points):
    ids = np.arange(2 * len(points)).reshape(-1, 2)
    return SentenceMeans(points, points, None, ids, texts=ids)


@pytest.mark.parametrize(("n", "dim"), [(60, 3), (1200, 20), (700, 64)])
def test_twonn_agrees_with_scikit_dimension_and_effective_rank_with_an_svd(n, dim):
    points = np.random.default_rng(n).standard_normal((n, dim)) / np.arange(1, dim + 1) + 3
    ours = scores_of(sentence_means(points), ["id_twonn", "effective_rank"])
    assert ours["id_twonn"].value == pytest.approx(TwoNN().fit(points).dimension_)
    shares = torch.distributions.Categorical(
        torch.linalg.svdvals(torch.tensor(points - points.mean(0)))
    )
    assert ours["effective_rank"] == pytest.approx(float(shares.perplexity()))


def test_mutual_knn_agrees_with_scikit_learns_neighbours():
    first, noise = np.random.default_rng(0).standard_normal((2, 1100, 12)) + 1
    clouds = first, (first + noise / 2)[:, :9]
    theirs = (
        NearestNeighbors(n_neighbors=10, metric="cosine").fit(points).kneighbors_graph()
        for points in clouds
    )
    shared = next(theirs).multiply(next(theirs)).sum() / (10 * 1100)
    ours = scores_of(TwoModels(*map(sentence_means, clouds)), ["mutual_knn"])
    assert ours["mutual_knn"].value == pytest.approx(shared)
