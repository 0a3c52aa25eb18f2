import numpy as np
import pytest
from IsoScore.IsoScore import IsoScore
from skdim.id import lPCA

from isomt import intrinsic_dimension, isoscore


@pytest.mark.parametrize(("n", "dim"), [(50, 2), (300, 16), (997, 64), (1500, 512)])
@pytest.mark.parametrize("decay", [0, 0.3, 1])
def test_scores_agree_with_the_reference_packages(n, dim, decay):
    points = np.random.default_rng(n).standard_normal((n, dim)) / np.arange(1, dim + 1) ** decay + 3
    assert isoscore(points) == pytest.approx(float(IsoScore(points)), abs=1e-6)
    assert intrinsic_dimension(points) == lPCA(ver="FO").fit(points).dimension_ / dim
