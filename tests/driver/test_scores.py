import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from isomt import estimate, intrinsic_dimension, isoscore
from isomt.errors import IsomtError
from isomt.geometry.point_files import measure_file
from isomt.storage.features import save_features


def cloud(seed, n=200, dim=12):
    random = np.random.default_rng(seed)
    return random.standard_normal((n, dim)) * random.uniform(0.05, 2, dim)


def all_scores(points):
    return isoscore(points), isoscore(points, debias=True), intrinsic_dimension(points)


@pytest.mark.parametrize("seed", range(10))
def test_shift_scale_and_rotation_change_nothing(seed):
    points, random = cloud(seed), np.random.default_rng(seed + 100)
    rotation = np.linalg.qr(random.standard_normal((12, 12)))[0]
    moved = (points + random.normal(0, 1e6, 12), points @ rotation, points * 1e-150, points * 1e150)
    for other in moved:
        assert all_scores(other) == pytest.approx(all_scores(points), abs=1e-8)


@pytest.mark.parametrize("used", range(1, 10))
def test_k_of_d_dimensions(used):
    axes = np.linalg.qr(np.random.default_rng(used).standard_normal((9, 9)))[0][:used]
    points = np.tile(np.concatenate([axes, -axes]), (5, 1))
    assert isoscore(points) == pytest.approx((used - 1) / 8)
    assert intrinsic_dimension(points) == used / 9


def test_the_debiased_score_is_the_u_statistic():
    points = cloud(0, n=7, dim=3)
    rows = np.array([indices for indices in np.ndindex(7, 7, 7, 7) if len(set(indices)) == 4])
    first, second = points[rows[:, 0]] - points[rows[:, 1]], points[rows[:, 2]] - points[rows[:, 3]]
    ratio = ((first**2).sum(1) * (second**2).sum(1)).sum() / ((first * second).sum(1) ** 2).sum()
    assert isoscore(points, debias=True) == pytest.approx((ratio - 1) / 2)


@pytest.mark.parametrize("dtype", ["float16", "int8", "uint8", "int64", ">f4"])
def test_narrow_types_score_as_in_float64(dtype):
    points = (cloud(1) * 10 + 60).clip(0, 127).astype(dtype)
    assert all_scores(points) == pytest.approx(all_scores(points.astype(np.float64)), abs=1e-12)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[1, 2], [3, np.nan], [1, 1], [0, 0]], "NaN, first in row 1, column 1"),
        ([[np.inf, 2], [3, 1], [1, 1], [0, 0]], "infinity, first in row 0"),
        (np.full((9, 3), 0.1), "constant"),
        (np.eye(3)[:, :2], "3 points"),
        (np.arange(9)[:, None], "1 dimension"),
        (np.ones((9, 3, 2)), "2 axes"),
        (np.ones((9, 3), complex), "real numbers"),
        ([[1, 2], [3]], "same number of dimensions"),
    ],
)
def test_unusable_clouds(points, message):
    with pytest.raises(ValueError, match=message):
        isoscore(points)


@pytest.mark.parametrize("order", "CF")
def test_a_file_read_in_blocks_scores_as_the_array(tmp_path, monkeypatch, order):
    expected, interval = all_scores(cloud(2)), estimate(cloud(2))
    monkeypatch.setattr("isomt.geometry.points._VALUES_A_BLOCK", 100)
    np.save(tmp_path / "points.npy", np.asarray(cloud(2), order=order))
    assert tuple(measure_file(tmp_path / "points.npy").values()) == pytest.approx(
        (*expected, 200, 12, interval.low, interval.high)
    )


def test_the_command_warns_of_a_transposed_array(tmp_path):
    np.save(tmp_path / "points.npy", cloud(3).T)
    command = [
        Path(sys.executable).with_name("isomt"),
        "measure",
        tmp_path / "points.npy",
        "--json",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert list(json.loads(result.stdout))[:5] == [
        "isoscore",
        "isoscore_debiased",
        "id",
        "n",
        "dim",
    ]
    assert "transposed" in result.stderr and "biased" in result.stderr


def test_pickles_and_cut_files_are_refused(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}, {}], object))
    with pytest.raises(IsomtError, match="pickled objects"):
        measure_file(tmp_path / "objects.npy")
    np.save(tmp_path / "cut.npy", cloud(0))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "cut.npy").read_bytes()[:-8])
    with pytest.raises(IsomtError, match="cut off"):
        measure_file(tmp_path / "cut.npy")


def test_a_features_file_is_scored_by_layer_unless_too_new(tmp_path):
    ids = {"source_id": np.arange(200), "target_id": np.arange(200, 400)}
    arrays = {
        "decoder": np.stack([cloud(0), cloud(1)], axis=1),
        "decoder_tokens": np.ones(200),
        **ids,
    }
    save_features(tmp_path / "now.npz", arrays)
    with pytest.warns(UserWarning, match="each block counts as one document"):
        layer = measure_file(tmp_path / "now.npz")["decoder"][1]
    by_runs = estimate(cloud(1), np.arange(200) * 12 // 200)
    assert layer["isoscore_debiased"] == pytest.approx(by_runs.value)
    np.savez(tmp_path / "later.npz", format_version=2, **arrays)
    with pytest.raises(IsomtError, match="Upgrade isomt"):
        measure_file(tmp_path / "later.npz")
