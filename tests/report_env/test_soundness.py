"""From made-up states to verdicts and tables, where a score must not be taken at its word."""

import numpy as np
import pandas as pd
import pytest

from isomt.inference.comparisons import Arm, Comparison, Evaluated, Overview, View
from isomt.report.writing import table_of
from isomt.storage import bitext
from isomt.storage.features import save_features, sentence_ids
from isomt.storage.files import write_json
from isomt.storage.left_out import leave_out
from support.scores import judged_claims, labels_of, measured_geometry, readings, save_scores

PAIR, WIDTH = "en-ru", 16
COMPARISON = Comparison("e", "main", "e", Arm(["bi"], "main"), Arm(["multi"], "main"))


def view(kind, *metrics):
    return View(
        "mine", kind, [Evaluated("e", "text", "dev")], {"g": [PAIR]}, [COMPARISON], [*metrics]
    )


def states(seed, rows=177, power=0.3):
    return np.random.default_rng(seed).standard_normal((rows, WIDTH)) / np.arange(1, 17) ** power


def measured(folder, clouds, documents=None):
    """Each system's and seed's scores, as the workflow measures these clouds."""
    pairs = [(f"source {row:04}", f"target {row:04}") for row in range(len(clouds["bi", 1]))]
    write_json(folder / "dev.json", {"pairs": bitext.write_pairs(folder / "dev", pairs)})
    rows = [[str(row % documents), *pair] for row, pair in enumerate(pairs)] if documents else []
    write_json(folder / "ids.json", {"rows": rows})
    sources, targets = map(sentence_ids, zip(*pairs, strict=True))
    shared = {"source_id": sources, "target_id": targets, "decoder_tokens": sources % 9 + 2}
    files = []
    for (system, seed), points in clouds.items():
        model, layers = folder / f"{system}{seed}", points[:, None]
        save_features(model / "states", shared | {"decoder": layers, "decoder_content": layers})
        texts = folder / "dev.json", folder / "dev", [folder / "ids.json"]
        files.append(
            measured_geometry(model, labels_of(system, seed), {PAIR: model / "states"}, *texts)
        )
    return readings(geometry=files)


def verdict(folder, files):
    overview = Overview("s", False, [view("scores")], {}, [], [], [])
    return judged_claims(folder, overview, files).set_index("claim").loc["decoder_isoscore"]


def with_a_gap(seeds=(1, 2, 3)):
    powers = {"bi": 0.2, "multi": 0.5}
    return {(name, seed): states(seed, power=powers[name]) for name in powers for seed in seeds}


def test_a_gap_that_one_odd_sentence_makes_is_inconclusive_and_the_sentence_is_shown(
    tmp_path, capsys
):
    clouds = {(system, seed): states(seed) for system in ("bi", "multi") for seed in (1, 2, 3)}
    for seed in (1, 2, 3):
        clouds["multi", seed][40, 0] = 20
    files = measured(tmp_path, clouds)
    found = verdict(tmp_path, files)
    assert abs(float(found["effect"])) > 0.03 and found["verdict"] == "inconclusive"
    assert found["reason"].startswith("a few far rows decide it")
    assert float(found["effect_without_far"]) == pytest.approx(0, abs=0.005)
    assert "without sentence 41 (“source 0040”)" in capsys.readouterr().err
    assert not table_of(view("scores", "isoscore"), files).bold


def test_a_real_gap_stands_beside_an_odd_sentence(tmp_path):
    clouds = with_a_gap()
    clouds["multi", 1][40, 0] = 8
    assert verdict(tmp_path, measured(tmp_path, clouds))["verdict"] == "supported"


def test_three_documents_give_no_claim_and_say_why(tmp_path, capsys):
    files = measured(tmp_path, with_a_gap(), documents=3)
    assert verdict(tmp_path, files)["verdict"] == "not tested"
    assert "Error: text en-ru dev: nearly all of it is in four documents" in capsys.readouterr().err
    assert not table_of(view("scores", "isoscore", "id"), files).bold


@pytest.mark.parametrize("likeness", [0, 1])
def test_only_running_text_is_asked_for_its_documents(tmp_path, capsys, likeness):
    topics = likeness * states(9, 20).repeat(30, axis=0)
    measured(tmp_path, {("bi", 1): states(1, 600) + topics})
    assert ("as in running text" in capsys.readouterr().err) == likeness


def test_seeds_that_tie_are_not_bold_by_the_interval_over_sentences(tmp_path):
    alone = {("bi", 1): states(1, power=0.2), ("multi", 1): states(1, power=1.5)}
    assert table_of(view("scores", "id"), measured(tmp_path, alone)).bold
    tied = alone | {(system, 2): points for (system, _), points in alone.items()}
    table = table_of(view("scores", "id"), measured(tmp_path, tied))
    assert "over trained models" in table.caption and not table.bold


def test_a_diverged_model_takes_its_seed_out_of_tables_and_claims(tmp_path):
    files = measured(tmp_path, with_a_gap())
    tables = files["geometry"]
    two_seeds = readings(geometry=[tables[index] for index in (0, 2, 3, 5)])
    expected = table_of(view("scores", "isoscore"), two_seeds).frame
    leave_out(tables[4], "e/g/main/multi/seed2 diverged")
    pd.testing.assert_frame_equal(table_of(view("scores", "isoscore"), files).frame, expected)
    assert verdict(tmp_path, files)["models"] == "4"
    for seed in (1, 3):
        leave_out(tables[seed - 1], f"e/g/main/bi.en-ru/seed{seed} diverged")
    assert "have diverged" in table_of(view("scores", "isoscore"), files).caption
    assert verdict(tmp_path, files)["verdict"] == "not tested"


def test_a_score_that_one_seed_lacks_has_no_mean_over_seeds(tmp_path):
    files = [
        save_scores(
            tmp_path / f"{seed}/quality.npz",
            labels_of("bi", seed),
            [{"pair": PAIR, "metric": metric, "value": seed} for metric in metrics],
        )
        for seed, metrics in {1: ["bleu"], 2: ["bleu", "off_target_rate"]}.items()
    ]
    (row,) = table_of(view("quality"), readings(quality=files)).frame.to_dict("records")
    assert (row["bleu"], row["seeds"]) == (1.5, 2) and np.isnan(row["off_target_rate"])
