"""From made-up states with a planted artefact, through the real jobs, to the summary's words."""

from dataclasses import replace

import numpy as np
import pytest

import isomt
from isomt.inference.comparisons import Arm, Comparison, Evaluated, Import, Overview, View
from isomt.report.imported_summary import summarise_imported
from isomt.report.results import Results
from isomt.report.summary import summarise
from isomt.report.views import figure_kinds
from isomt.report.writing import table_of
from isomt.storage.bitext import write_pairs
from isomt.storage.features import save_features, sentence_ids
from isomt.storage.files import read_json, write_json
from support.scores import judged_claims, labels_of, measured_geometry, readings

ROWS, WIDTH = 240, 12
TEXT = [(f"source {row}", f"target {row}") for row in range(ROWS)]
ON = [Evaluated("e", "text", "dev")]
IMPORTED = View(
    "mine",
    "contrasts",
    ON,
    {"g": ["en-de"]},
    [Comparison("e", "main", f"e: {name}", Arm([], "main"), Arm([name], "main")) for name in "ab"],
    imports=[Import("e", "g", "a", None, "run", 10), Import("e", "g", "b", "a", "run", 20)],
)


def states(seed, planted=None):
    """Two layers and a final norm."""
    random = np.random.default_rng(seed)
    content = random.standard_normal((ROWS, 2, WIDTH))
    if planted == "fewer dimensions":
        content = content[..., :4] @ random.standard_normal((4, WIDTH))
    eos = 9 * random.standard_normal((ROWS, 1, 1)) * (planted == "huge EOS")
    gain = 1 + 20 * np.eye(WIDTH)[0] * (planted == "gain")
    arrays = {"decoder_tokens": random.integers(5, 30, ROWS)}
    for name, layers in (("decoder_content", content), ("decoder", content + eos)):
        arrays[f"{name}_before_norm"] = layers[:, -1:]
        arrays[name] = np.stack([layers[:, 0], layers[:, 1] * gain], axis=1)
    return arrays


def measured(folder, system, seed, arrays):
    folder = folder / f"{system}{seed}"
    sources, targets = map(sentence_ids, zip(*TEXT, strict=True))
    save_features(folder / "en-de.npz", arrays | {"source_id": sources, "target_id": targets})
    write_json(record := folder / "dev.json", {"pairs": ROWS})
    write_pairs(text := folder.parent / "en-de/parts/dev", TEXT)
    features = {"en-de": folder / "en-de.npz"}
    return measured_geometry(folder, labels_of(system, seed), features, record, text)


def two_imported(folder, planted):
    both = {"a": states(0), "b": states(1, planted)}
    files = [measured(folder, name, "", arrays) for name, arrays in both.items()]
    return readings(geometry=files, similarity=[])


@pytest.mark.parametrize(
    ("planted", "outcome", "words", "finding"),
    [
        ("gain", "undecided", "standardised and", "final norm decides"),
        ("fewer dimensions", "fewer", "no other way of measuring disagrees", None),
        ("huge EOS", "undecided", "with special and prompt tokens", "special or prompt tokens"),
    ],
)
def test_only_a_difference_that_every_way_shows_is_decided(
    tmp_path, capsys, planted, outcome, words, finding
):
    files = two_imported(tmp_path, planted)
    said = capsys.readouterr().err
    assert finding in said if finding else "decide" not in said
    assert table_of(IMPORTED, files).frame["outcome"].tolist() == [outcome]
    *of_models, contrast = summarise_imported(Results(IMPORTED, files).scores)
    assert len(of_models) == 2 and words in contrast
    assert contrast.startswith("Undecided") == (outcome == "undecided")


def test_the_paired_difference_is_that_of_the_arrays(tmp_path):
    (row,) = table_of(IMPORTED, two_imported(tmp_path, "gain")).frame.itertuples()
    clouds = (arrays["decoder_content"][:, -1] for arrays in (states(1, "gain"), states(0)))
    direct = isomt.compare(*clouds, units=np.arange(ROWS) * 12 // ROWS)
    expected = np.array([direct.value, *direct.interval]) * (WIDTH - 1)
    assert (row.difference, row.difference_low, row.difference_high) == pytest.approx(expected)


def test_curves_are_before_the_norm_and_the_normed_state_stands_apart(tmp_path):
    results = Results(IMPORTED, two_imported(tmp_path, "gain"))
    drawing = figure_kinds()["models"].make(results)
    plain = drawing.data.query("model == 'b' and way == 'plain'").set_index("norm")["value"]
    assert plain[""] > 10 and plain["before"] > 10 and plain["after"] < 1.5
    axes = drawing.figure.axes[0]
    assert [len(line.get_xdata()) for line in axes.lines] == [2, 1, 2, 1]
    assert axes.get_xticklabels()[-1].get_text() == "norm"
    over_training = figure_kinds()["checkpoints"].make(results).data.query("way == 'plain'")
    assert over_training["step"].tolist() == [10, 20]
    assert over_training["value"].iloc[1] == plain["before"]
    differences = figure_kinds()["contrasts"].make(results).data.query("way == 'plain'")
    assert differences["value"].tolist() == pytest.approx([0, 0, -11], abs=1)


@pytest.mark.parametrize("planted", ["gain", "huge EOS", "fewer dimensions"])
def test_a_trained_models_gap_that_is_an_artefact_is_undecided(tmp_path, planted):
    files = [
        measured(tmp_path, system, seed, states(seed + offset, change))
        for seed in range(4)
        for system, offset, change in (("bi", 0, None), ("multi", 10, planted))
    ]
    arms = Arm(["bi"], "main"), Arm(["multi"], "main")
    view = replace(IMPORTED, comparisons=[Comparison("e", "main", "e", *arms)], imports=[])
    overview = Overview("s", False, [view], {}, [], [], [])
    claims = judged_claims(tmp_path, overview, readings(geometry=files)).set_index("claim")
    assert claims.loc["decoder_isoscore", "verdict"] == "supported"  # as the paper measures
    against = claims.loc["decoder_isoscore", "ways_that_disagree"]
    ways = {"without tags": "huge EOS", "standardised": "gain", "before the final norm": "gain"}
    assert all((way in against) == (cause == planted) for way, cause in ways.items())
    summary = summarise(read_json(tmp_path / "verdicts.json"), "mine")
    assert summary.headline.startswith("Undecided") == (planted != "fewer dimensions")
