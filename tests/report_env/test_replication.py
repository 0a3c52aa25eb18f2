"""Intervals over trained models, the verdicts that rest on them, and the gap at equal quality."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import verdict_simulation
from isomt.geometry.intervals import Score
from isomt.inference.equal_quality import EqualQuality
from isomt.inference.replicates import over_models, over_seeds, seeds_needed
from isomt.inference.scores import Cell, Scores
from isomt.inference.verdicts import Weighing, corrected

GAPS = [0.02, 0.09, 0.11, 0.05]


def cell(value, *models):
    return Score(value, models=frozenset(models))


def by_seed(values):
    return {str(seed): cell(value, f"multi {seed}") for seed, value in enumerate(values)}


def test_independent_models_give_students_interval():
    test = stats.ttest_1samp(GAPS, 0)
    assert over_seeds(GAPS).interval == pytest.approx(tuple(test.confidence_interval()))
    assert over_models(list(by_seed(GAPS).values())).p_value == pytest.approx(test.pvalue)


def test_cells_that_share_their_multi_are_one_replicate():
    cells = [
        cell(gap + shift, f"multi {seed}", f"bi {seed} {shift}")
        for seed, gap in enumerate(GAPS)
        for shift in (-0.01, 0.01)
    ]
    effect = over_models(cells)
    assert (effect.models, effect.replicates) == (12, 4)
    assert effect.interval == pytest.approx(over_seeds(GAPS).interval)


def test_noise_in_sentences_that_all_seeds_share_widens_the_interval():
    noise = np.random.default_rng(0).standard_normal(100) * 0.003, np.arange(200).reshape(100, 2)
    effect = over_models([Score(gap, *noise, frozenset([str(gap)])) for gap in GAPS])
    assert effect.sentence_error == pytest.approx(Score(0, *noise).standard_error)
    assert effect.interval[0] < over_seeds(GAPS).interval[0]


@pytest.mark.parametrize(
    ("values", "holding", "verdict", "doubt"),
    [
        (GAPS, [True], "supported", None),
        ([-gap for gap in GAPS], [False], "contradicted", None),
        (GAPS, [True, False], "inconclusive", "half of the cells"),
        (GAPS[:2], [True], "inconclusive", "includes 0"),
        ([0.5], [True], "inconclusive", "one training"),
        ([0.5, 0.5], [True], "inconclusive", "tie"),
    ],
)
def test_the_rule(values, holding, verdict, doubt):
    finding = Weighing([by_seed(values)], holding)
    assert finding.verdict == verdict and (finding.doubt is doubt or doubt in finding.doubt)


def test_the_seeds_needed_are_those_of_the_usual_table():
    """One SD of effect takes 10 for 80% power in a two-sided t test, and half an SD takes 34."""
    for effect, needed in ((1, 10), (0.5, 34)):
        seen = over_models(list(by_seed([effect - 1, effect, effect + 1]).values()))
        assert seeds_needed(seen, 3) == needed


def test_holms_correction_stops_at_the_first_failure():
    rows = [{"p_value": value, "verdict": "supported"} for value in (0.02, 0.001, 0.024)]
    rows += [{"p_value": 0.5, "verdict": "inconclusive"}, {"verdict": "not tested"}]
    marks = [row.get("survives_correction") for row in corrected(rows)]
    assert marks == [False, True, False, None, None]


@pytest.mark.parametrize("design", verdict_simulation.DESIGNS[:2], ids=str)
@pytest.mark.parametrize("seeds", verdict_simulation.SEEDS)
def test_a_quick_simulation_finds_few_false_verdicts(design, seeds):
    """So few trials pin down the mean over claims, and one claim only to within 3 SEs of 7%."""
    rates = verdict_simulation.false_verdicts(design, seeds, trials=200)
    assert np.mean(list(rates.values())) <= 0.07
    assert max(rates.values()) <= 0.07 + 3 * (0.05 * 0.95 / 200) ** 0.5
    assert (design.groups, seeds) != (1, 1) or not any(rates.values())


def test_ten_seeds_find_an_effect_of_the_size_that_we_measured():
    assert verdict_simulation.power(verdict_simulation.DESIGNS[0], 10, trials=200) > 0.9


@pytest.mark.parametrize(
    ("bits", "expected"),
    [
        ({"bi": 1.0, "multi": 2.5}, 0.25 - 0.3),  # bi is taken back to between updates 10 and 20
        ({"bi": 1.5, "multi": 1.0}, 0.4 - 0.35),
        ({"bi": 1.0, "multi": 3.5}, np.nan),  # before the first snapshot
    ],
)
def test_the_better_model_is_taken_back_to_the_others_quality(bits, expected):
    here = Cell("e", "g", "en-ru", "1", "main")
    curves = {("", "bits_per_character"): [3, 2, 1], ("decoder", "iso"): [0.2, 0.3, 0.4]}
    snapshots = pd.DataFrame(
        vars(here) | {"system": system, "side": side, "metric": metric, "x": x, "value": value}
        for system in bits
        for (side, metric), values in curves.items()
        for x, value in zip((10, 20, 30), values, strict=True)
    )

    class Selected(Scores):
        def get(self, cell, system, side, metric):
            return Score({"bi": 0.4, "multi": 0.3}[system] if side else bits[system])

    results = SimpleNamespace(scores=Selected(pd.DataFrame(), None, []), trajectories=snapshots)
    gap = EqualQuality(results).gap(here, "decoder", "iso")
    assert gap.value == pytest.approx(expected, nan_ok=True)
