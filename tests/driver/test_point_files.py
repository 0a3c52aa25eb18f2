"""Through `isomt measure`: arrays that are no good cloud."""

import io
import json

import numpy as np
import pytest

import isomt
from isomt.errors import IsomtError
from isomt.geometry.intervals import debiased_isoscore

CLOUD = np.random.RandomState(0).randint(-40, 40, (500, 8)).astype(float)


def saved(*arrays):
    file = io.BytesIO()
    for array in arrays:
        np.save(file, array)
    return file.getvalue()


def with_cell(value):
    cloud = CLOUD.copy()
    cloud[17, 3] = value
    return cloud


@pytest.fixture
def measure(isomt_on):
    def run(content):
        status, output, said = isomt_on("measure", {"a.npy": content}, "--json")
        return json.loads(output) if status == 0 else None, said

    return run


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(with_cell(np.nan)), "NaN, first in row 17"),
        (saved(with_cell(np.inf)), "infinity"),
        (saved(np.ones((9, 3))), "constant"),
        (saved(CLOUD[:3]), "at least four"),
        (saved(CLOUD[:, :1]), "at least two"),
        (saved(CLOUD[None, None]), "2 axes"),
        (saved(CLOUD[None]), "fewer sentences than layers"),
        (saved(CLOUD.astype(object)), "pickled"),
        (saved(CLOUD, CLOUD), "several arrays"),
        (saved(CLOUD.astype("f2").view("V2")), "NumPy does not know"),
        (saved(CLOUD).replace(b"'<f8'", b"'bf9'"), "NumPy does not know"),
    ],
    ids=range(11),
)
def test_the_error_names_the_cause(measure, content, cause):
    scores, said = measure(content)
    assert scores is None and cause in said


@pytest.mark.parametrize("cloud", [CLOUD.astype("f2"), CLOUD.astype("i1"), CLOUD + 1e12])
def test_types_and_a_large_mean_change_nothing(measure, cloud):
    assert measure(saved(cloud)) == (pytest.approx(measure(saved(CLOUD))[0], rel=1e-7), "")


def test_fewer_points_than_dimensions(measure):
    scores, said = measure(saved(CLOUD.T))
    assert scores["n"] == 8 and "biased" in said and "transposed" in said


@pytest.mark.filterwarnings("default")
def test_one_far_point(measure):
    cloud = np.random.RandomState(0).randn(500, 8)
    cloud[17, 3] = 1e4
    scores, said = measure(saved(cloud))
    assert "row 17 (from 0) holds 99.8% of the variance" in said
    for score in (isomt.isoscore, isomt.estimate, isomt.intrinsic_dimension):
        with pytest.warns(UserWarning, match="row 17"):
            score(cloud)
    assert 0 <= scores["isoscore"] < 0.01


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("count", [2, 10, 25])
def test_several_far_rows_are_named_with_the_score_without_them(measure, count):
    first, second = np.random.RandomState(0).randn(2, 200, 16)
    first[:count, 0] += 100
    second[:count, 5] += 100
    rest, named = first[count:], f"rows {', '.join(map(str, range(min(count, 20))))}"
    _, said = measure(saved(first))
    assert named in said and f"IsoScore is {isomt.isoscore(rest):.4f} in place of" in said
    assert f"the debiased one is {isomt.estimate(rest).value:.4f}" in said
    with pytest.warns(UserWarning, match=f"{named}.* CKA is {isomt.cka(rest, second[count:]):.4f}"):
        assert isomt.cka(first, second) > 0.9
    with pytest.warns(UserWarning, match=f"{named}.* the difference is"):
        isomt.compare(first, second)


def test_rows_that_rule_one_of_many_directions_are_named_too():
    cloud = np.random.RandomState(0).randn(1000, 400)
    cloud[:5, 0] += 50
    cloud[5, 1] += 5000
    with pytest.warns(UserWarning, match=r"rows 0, 1, 2, 3, 4, 5 \(.* is (0\.9|1\.0)"):
        isomt.estimate(cloud)


@pytest.mark.filterwarnings("default")
def test_a_debiased_score_far_outside_its_range_is_unknown(measure):
    cloud = CLOUD.copy()
    cloud[0, 0] = cloud[1, 1] = 1e4
    scores, said = measure(saved(cloud))
    assert scores["isoscore_debiased"] is None and "no debiased IsoScore" in said
    with pytest.warns(UserWarning, match="no debiased IsoScore"):
        assert not debiased_isoscore(cloud, np.arange(1000).reshape(500, 2)).is_known


def test_masked_values_are_refused():
    assert isomt.isoscore(np.ma.masked_invalid(CLOUD)) == isomt.isoscore(CLOUD)
    with pytest.raises(IsomtError, match="masked"):
        isomt.isoscore(np.ma.masked_greater(with_cell(1e4), 100))
