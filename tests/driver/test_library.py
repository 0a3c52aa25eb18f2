"""`isomt.estimate`, `compare`, `cka` and `load`."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import isomt
from isomt.geometry.point_files import measure_file
from isomt.storage.columns import METRIC_COLUMNS
from isomt.storage.features import save_features
from isomt.storage.files import write_tsv

POINTS, NOISE = np.random.default_rng(0).standard_normal((2, 120, 10)) / np.arange(1, 11) ** 0.5
IDS = np.arange(240, dtype=np.uint64).reshape(2, 120)
ROWS = {"source_id": IDS[0], "target_id": IDS[1], "decoder_tokens": np.full(120, 9)}


def bounds(estimate):
    return estimate.value, estimate.low, estimate.high


@pytest.mark.parametrize(
    "holder", [np.ndarray.tolist, pd.DataFrame, lambda rows: pd.DataFrame(rows, dtype="Float64")]
)
def test_any_holder_gives_the_same(holder):
    found = isomt.estimate(holder(POINTS))
    assert found.low < found.value == pytest.approx(isomt.isoscore(POINTS, debias=True))
    assert bounds(found) == pytest.approx(bounds(isomt.estimate(POINTS)))
    assert isomt.cka(holder(POINTS), POINTS * 1e120) == pytest.approx(1)


def test_rows_of_one_unit_count_once():
    labels = pd.Series([f"sentence {row}" for row in range(120)] * 2)
    twice = isomt.estimate(np.tile(POINTS, (2, 1)), units=labels)
    assert bounds(twice) == pytest.approx(bounds(isomt.estimate(POINTS)))


@pytest.mark.parametrize("copies", [np.arange(120), [3] * 9 + [7], np.arange(720) % 120])
def test_equal_rows_are_one_unit_everywhere(tmp_path, copies):
    rows = np.r_[np.arange(120), copies]
    repeated, found = POINTS[rows], isomt.estimate(POINTS[rows])
    assert bounds(found) == pytest.approx(
        bounds(isomt.estimate(repeated + 1e-12 * NOISE[rows][::-1], rows))
    )
    assert found.value == isomt.isoscore(repeated, debias=True)
    assert found.value == pytest.approx(isomt.estimate(POINTS).value, abs=0.03)
    assert isomt.compare(repeated, NOISE[rows]).value == pytest.approx(
        found.value - isomt.estimate(NOISE[rows]).value
    )
    assert isomt.cka(repeated, NOISE[rows]) == pytest.approx(isomt.cka(POINTS, NOISE), abs=0.02)
    np.save(tmp_path / "repeated.npy", repeated)
    measured = measure_file(tmp_path / "repeated.npy")
    ends = [measured[f"isoscore_debiased{end}"] for end in ("", "_low", "_high")]
    assert ends == pytest.approx(bounds(found))


def test_cka_of_unrelated_models_is_near_zero_only_by_their_documents():
    random, documents = np.random.default_rng(0), np.arange(800) // 20
    first, second = (
        random.standard_normal((2, 800, 30)) + random.standard_normal((2, 40, 30))[:, documents]
    )
    assert isomt.cka(first, second) > 0.1 and abs(isomt.cka(first, second, documents)) < 0.05


def test_a_comparison_is_paired_and_of_a_minus_b():
    other = (POINTS + 0.1 * NOISE)[:, :9]
    found, (first, second) = isomt.compare(POINTS, other), map(isomt.estimate, (POINTS, other))
    assert found.value == pytest.approx(first.value - second.value)
    assert found.high - found.low < (first.high - first.low) / 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: isomt.compare(POINTS, POINTS[1:]), "same rows.*120 rows.* 119"),
        (lambda: isomt.estimate(POINTS, range(9)), "each of the 120 rows"),
        (lambda: isomt.estimate(POINTS, [1, 2] * 60), "five independent units"),
        (lambda: isomt.estimate(POINTS, [np.nan, *range(119)]), "missing label"),
        (lambda: isomt.estimate(pd.DataFrame(POINTS).assign(text="a")), "the column 'text'"),
        (lambda: isomt.cka(POINTS, POINTS * np.nan), "NaN"),
        (lambda: isomt.isoscore(np.broadcast_to(1.0, (20_001, 20_001))), "at most 20,000"),
    ],
)
def test_what_cannot_be_scored_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.filterwarnings("ignore:16 points")
def test_a_wide_cloud_is_scored_by_its_smaller_side(tmp_path):
    narrow = POINTS[:16]
    wide = np.pad(narrow, ((0, 0), (0, 199_990))) + 1e4
    np.save(tmp_path / "wide.npy", wide)
    tracemalloc.start()
    found = measure_file(tmp_path / "wide.npy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    expected, shrunk = isomt.estimate(narrow), 9 / 199_999
    assert found["isoscore"] == pytest.approx(isomt.isoscore(narrow) * shrunk)
    assert found["isoscore_debiased_low"] == pytest.approx(expected.low * shrunk)
    assert isomt.estimate(wide).high == pytest.approx(expected.high * shrunk)
    assert found["dim"] == 200_000 and peak < 2 * wide.nbytes


def test_the_library_imports_no_torch():
    code = "import isomt, sys; isomt.load, isomt.cka; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.fixture
def study(tmp_path):
    rows = []
    for system, seed, pairs in (("multi", 1, ["en-zh", "en-ru"]), ("t5", "", ["en-ru"])):
        labels = {"experiment": "NA", "variant": "main", "group": "2022", "system": system}
        labels |= {"seed": seed, "dev": "text", "split": "dev", "side": "decoder"}
        model = f"features/NA/2022/main/{system}/{'seed1' if seed else 'imported'}/text.dev"
        for number, pair in enumerate(pairs):
            states = np.stack([POINTS, NOISE + number], axis=1)
            save_features(tmp_path / model / f"{pair}.npz", {"decoder": states, **ROWS})
        rows += [
            labels
            | {"pair": pair, "layer": layer, "is_final_layer": layer == 1, "metric": "isoscore"}
            for pair in (*pairs, *["all"] * (len(pairs) > 1))
            for layer in (0, 1)
        ]
    write_tsv(tmp_path / "metrics.tsv", METRIC_COLUMNS, rows)
    return isomt.load(tmp_path)


def test_features_are_chosen_by_the_columns_of_metrics(study):
    assert set(study.metrics["experiment"]) == {"NA"} and set(study.metrics["group"]) == {"2022"}
    assert np.array_equal(study.features(system="multi", pair="en-ru"), NOISE + 1)
    assert np.array_equal(study.features(system="t5", seed=pd.NA, layer=0), POINTS)
    assert np.array_equal(study.features(pair="all", group=2022), np.r_[NOISE, NOISE + 1])


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"pair": "en-ru"}, "Choose system= among multi, t5"),
        ({"system": "mutli"}, "did you mean 'multi'"),
        ({"sytem": "t5"}, "did you mean 'system'"),
    ],
)
def test_an_unclear_choice_is_named(study, chosen, message):
    with pytest.raises(ValueError, match=message):
        study.features(**chosen)


def test_a_missing_file_is_named(study, tmp_path):
    with pytest.raises(ValueError, match=r"no .*comparisons\.tsv yet"):
        study.comparisons  # noqa: B018
    with pytest.raises(ValueError, match=f"Try .*{tmp_path}"):
        isomt.load(tmp_path.parent)


def test_units_follow_the_rows_of_a_studys_features(study):
    pooled = study.features(pair="all")
    expected = bounds(isomt.estimate(np.asarray(pooled), np.tile(np.arange(120) // 10, 2)))
    for same in (pooled, pooled[::-1], 2 * pooled - pooled.mean(axis=0), pooled.astype(float)):
        assert bounds(isomt.estimate(same)) == pytest.approx(expected)
    assert np.array_equal(pooled[100:140, :5].units, pooled.units[100:140])
    with pytest.raises(ValueError, match="have lost their units"):
        isomt.estimate(np.roll(pooled, 1, axis=0))
