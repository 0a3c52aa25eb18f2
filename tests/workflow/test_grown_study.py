"""What a finished study can be asked next, and that each figure shows the study's own numbers."""

import numpy as np
import pandas as pd
import pytest

from isomt.report.views import figure_kinds
from isomt.storage.bitext import read_pairs
from isomt.storage.files import read_json
from isomt.storage.frames import read_table
from isomt.study.variants import CONTROLS
from support.project import job_counts
from support.report import text_of_report

MULTI = "one/ru-zh/main/multi/seed1"
PAIRS = ("en-ru", "en-zh")
PLACE = ["system", "pair", "side"]


def table(project, name, query="index == index"):
    return read_table(project.results / f"{name}.tsv").query(query)


def values(frame, *keys):
    assert len(frame) and not frame.duplicated(list(keys)).any()
    return frame.set_index(list(keys))["value"].to_dict()


def of_main_models(project, name, query):
    """Rows of the main models that were trained here."""
    return table(project, name, f"experiment == 'one' and variant == 'main' and ({query})")


def drawn(project, kind, query="index == index"):
    return table(project, f"figures/figure_{kind}", f"experiment == 'one' and ({query})")


def final(project, system, pair, side, metric="isoscore", variant="main"):
    wanted = {"system": system, "pair": pair, "side": side, "metric": metric, "variant": variant}
    query = " and ".join(f"{key} == {value!r}" for key, value in wanted.items())
    return table(
        project, "metrics", f"experiment == 'one' and {query} and is_final_layer != 'False'"
    )["value"].item()


@pytest.mark.slow
def test_controls_and_variants_train_only_what_is_new(finished, grown):
    before, after = finished.stored_models(), grown.stored_models()
    assert before.items() <= after.items()
    # Equal text and the sweep's first value are main models already.
    of_controls, untrained, of_the_docs, of_variants, of_the_sweep = 5 * 2, 3, 1, 5 + 3, 1
    new = of_controls + untrained + of_the_docs + of_variants + of_the_sweep
    assert len(after) - len(before) == new
    bi = {
        variant: read_json(grown.results / f"models/one/ru-zh/{variant}/bi.en-ru/seed1/model.json")
        for variant in ("main", *CONTROLS)
    }
    multi = read_json(grown.results / f"models/{MULTI}/model.json")
    assert bi["equal_updates"]["updates"] == multi["updates"]
    for control in ("multi_vocabulary", "tagged", "two_tags", "equal_text"):
        assert bi[control]["sentences_seen"] == bi["main"]["sentences_seen"]
    rows = grown.table("tables/table_controls.tsv")
    gaps = {row["variant"]: row for row in rows if row["side"] == "decoder"}
    assert list(gaps) == ["main", *CONTROLS, "untagged"] and gaps["two_tags"]["both_tags"]
    assert gaps["equal_text"]["share_left"] == "1.0" != gaps["tagged"]["share_left"]
    assert job_counts(grown.run("-n")) == {}


def test_imported_models_through_to_the_report(grown):
    def scores(query):
        rows = table(grown, "metrics", f"variant == 'main' and {query}").fillna(-1)
        rows = rows[~rows["metric"].str.contains("tokens|cka|mutual_knn|lookup|length_ratio")]
        return values(rows, "pair", "side", "layer", "metric")

    assert scores("system == 'multi'").items() < scores("system == 'mine'").items()
    assert (
        scores("system == 'bi' and pair == 'en-ru'").items() < scores("system == 'russian'").items()
    )
    assert scores("system == 't5'")["en-de", "", -1, "bleu"] > 5
    widths = {(row["model"], row["dim"]) for row in grown.table("tables/table_models.tsv")}
    assert widths == {("mine", "16"), ("russian", "16"), ("t5", "512"), ("gpt", "768")}
    claims = table(grown, "claims", "claim == 'decoder_isoscore'")
    verdicts = dict(zip(claims["scope"], claims["verdict"], strict=True))
    prompts = {row["model"]: row["prompt"] for row in grown.table("provenance/prompts.tsv")}
    assert "translate English to German: {source}" in prompts["t5"]
    assert "translate English to German: {source}" in text_of_report(grown.results)
    assert "3 models for en-ru and en-zh trained on" in text_of_report(grown.results)
    assert verdicts["table_hub"] == "not tested" and verdicts["table_again"] == "inconclusive"


def test_the_docs_metric_and_figure_reach_the_report(grown):
    points = np.load(grown.results / f"features/{MULTI}/text.dev/en-ru.npz")["decoder"][:, 2]
    directions = points / np.linalg.norm(points, axis=1, keepdims=True)
    expected = ((directions @ directions.T).sum() - 24) / (24 * 23)
    shown = values(drawn(grown, "cosines"), *PLACE, "layer")
    assert shown["multi", "en-ru", "decoder", 2] == pytest.approx(expected, abs=1e-6)
    assert "The mean cosine between two sentences" in text_of_report(grown.results)


def test_the_docs_quality_metric_and_analysis_reach_the_results_and_its_filter_is_off(grown):
    lines = (
        (grown.results / f"translations/{MULTI}/text.dev/en-ru.txt").read_text().split("\n")[:-1]
    )
    references = [
        target for _, target in read_pairs(grown.results / "corpora/text/en-ru/dev.tsv.zst")
    ]
    ratio = len("".join(lines)) / len("".join(references))
    assert final(grown, "multi", "en-ru", "", "length_ratio") == pytest.approx(ratio)
    assert "length_ratio" in grown.table("tables/table_one.tsv")[0]
    assert final(grown, "multi", "en-ru", "", "empty_lines") == lines.count("")
    assert "short" not in {row["step"] for row in grown.table("audit/filtering.tsv")}


def test_the_docs_source_is_a_config_key_and_a_suffix(grown, tmp_path):
    project = grown.copy_to(tmp_path / "project")
    project.environment = {"PYTHONPATH": "workflow/scripts"}
    (project.folder / "a.pipes").write_text("Yes ||| Да\nalone\n")
    printed = project.call("isomt", "pairs", "--langs", "en", "ru", "a.pipes")
    assert printed == "Yes\tДа\ndropped: 1 (not two sides)\n"
    project.configure(**{"corpora__text__pairs__en-ru__train": [{"pipes": "a.pipes"}]})
    assert job_counts(project.run("-n", "audit"))["read_part"] == 1


BY_LAYER = {
    "layers": "metric == 'isoscore' and side == 'decoder'",
    "tokens": "metric == 'isoscore_tokens'",
    "similarity": "metric in ('cka', 'cka_seeds', 'cka_languages')",
}
CURVES = {
    "spectrum": "curve == 'spectrum' and side == 'decoder' and pair != 'all'",
    "sample_size": "curve == 'sentences' and side == 'decoder' and metric != 'id'",
    "thresholds": "curve == 'threshold'",
    "trajectory": "curve == 'updates' and metric == 'isoscore_debiased'",
}


def test_no_kind_of_figure_goes_unchecked():
    one_by_one = {name.split("_figure_")[1] for name in globals() if "test_the_figure_" in name}
    elsewhere = {"illustration", "contrasts", "checkpoints", "main_result"}  # in tests/report_env
    elsewhere |= {"fine_tuning", "retrieval"}  # in test_using_models.py and test_inspect.py
    assert {*BY_LAYER, *CURVES, *one_by_one, *elsewhere} == figure_kinds().keys()


@pytest.mark.parametrize("kind", BY_LAYER)
def test_a_figure_by_layer(grown, kind):
    expected = values(of_main_models(grown, "metrics", BY_LAYER[kind]), *PLACE, "layer")
    assert values(drawn(grown, kind), *PLACE, "layer") == expected
    assert {layer for *_, layer in expected} == {0, 1, 2}


@pytest.mark.parametrize("kind", CURVES)
def test_a_figure_of_curves(grown, kind):
    keys = (*PLACE, "metric", "x")
    expected = values(of_main_models(grown, "curves", CURVES[kind]), *keys)
    assert values(drawn(grown, kind), *keys) == pytest.approx(expected, nan_ok=True)
    assert kind != "trajectory" or 5 in {updates for *_, updates in expected}


def test_the_figure_gaps(grown):
    shown = values(drawn(grown, "gaps"), "pair", "series")
    assert len(shown) == 4
    for (pair, series), value in shown.items():
        side, first, _, second = series.replace(":", "").split()
        assert value == pytest.approx(
            final(grown, first, pair, side) - final(grown, second, pair, side)
        )


def test_the_figure_separation(grown):
    shown = values(drawn(grown, "separation"), "pair", "series")
    assert len(shown) == 4
    for (pair, side), value in shown.items():
        pooled = final(grown, "multi", "all", side)
        assert value == pytest.approx(final(grown, "multi", pair, side) - pooled)


def test_the_figure_explanation(grown):
    shown = values(drawn(grown, "explanation"), "side", "layer", "metric")
    pooled = values(of_main_models(grown, "metrics", "pair == 'all'"), "side", "layer", "metric")
    assert len(shown) == 2 * 3 * 8 and shown.items() < pooled.items()


def test_the_figure_learning(grown):
    histories = map(read_table, grown.results.glob("models/one/ru-zh/main/*/seed1/history.tsv"))
    keys = ("system", "pair", "updates", "metric")
    expected = values(pd.concat(histories).query("metric in ('loss', 'bleu')"), *keys)
    assert values(drawn(grown, "learning"), *keys) == expected


def test_the_figure_controls(grown):
    arms = {"untrained": ("untrained", "untrained"), "untagged": ("main", "untagged")}
    shown = drawn(grown, "controls")
    assert len(shown) == 2 * (len(CONTROLS) + 2)
    for row in shown.itertuples():
        bi, multi = arms.get(row.variant, (row.variant, "main"))
        gaps = [
            final(grown, "bi", pair, row.side, "isoscore_debiased", bi)
            - final(grown, "multi", pair, row.side, "isoscore_debiased", multi)
            for pair in ("en-ru", "en-zh")
        ]
        assert float(row.gap_low) < float(row.gap) == pytest.approx(np.mean(gaps))


def change(project, variant, system, side, metric):
    """From the main model, as the mean over pairs."""
    return np.mean(
        [
            final(project, system, pair, side, metric, variant)
            - final(project, system, pair, side, metric, "main")
            for pair in PAIRS
        ]
    )


def decoder_gap(project, of_bi, of_multi):
    return np.mean(
        [
            final(project, "bi", pair, "decoder", "isoscore_debiased", of_bi)
            - final(project, "multi", pair, "decoder", "isoscore_debiased", of_multi)
            for pair in PAIRS
        ]
    )


def test_the_figure_variants(grown):
    shown = drawn(grown, "variants").set_index(["variant", "series"])["effect"]
    assert float(shown["spread", "decoder gap"]) == pytest.approx(
        decoder_gap(grown, "main", "spread")
    )
    assert float(shown["tagged", "BLEU of bi"]) == pytest.approx(
        change(grown, "tagged", "bi", "", "bleu")
    )
    assert shown["decoder-only", "encoder gap"] == shown["spread", "BLEU of bi"] == ""


def test_the_figure_sweep(grown):
    rows = [
        row for row in grown.table("figures/figure_sweep.tsv") if row["series"] == "decoder gap"
    ]
    assert {row["value"]: float(row["effect"]) for row in rows} == pytest.approx(
        {
            "source": decoder_gap(grown, "main", "main"),
            "both": decoder_gap(grown, "main", "tag-both"),
        }
    )


def test_comparisons_set_a_variant_against_the_other_system_and_its_own_main_model(grown):
    rows = table(grown, "comparisons", "experiment == 'one'")
    effects = rows.set_index(["variant", "baseline", "side", "metric"], verify_integrity=True)
    effects = effects["effect"].astype(float)
    gap = decoder_gap(grown, "main", "own-layer")
    assert effects["own-layer", "own-layer/multi", "decoder", "isoscore_debiased"] == pytest.approx(
        gap
    )
    assert effects["own-layer", "main/multi", "", "bits_per_character"] == pytest.approx(
        change(grown, "own-layer", "multi", "", "bits_per_character")
    )
    assert effects["decoder-only", "main/gap", "decoder", "isoscore_debiased"] == pytest.approx(
        decoder_gap(grown, "decoder-only", "decoder-only") - decoder_gap(grown, "main", "main")
    )
    assert set(rows["low"]) == {""} and set(rows["replicates"]) == {"1"}


def test_an_intervention_is_the_same_for_a_trained_model_and_its_imported_copy(grown):
    rows = grown.table("interventions.tsv")
    ours, imported = (
        {(row["pair"], row["change"]): row["isoscore"] for row in rows if row["system"] == system}
        for system in ("multi", "mine")
    )
    assert len(ours) == 3 * 4 and len(set(ours.values())) == 3 * 4
    assert [imported[key] for key in ours if key[1] != "random"] == [
        ours[key] for key in ours if key[1] != "random"
    ]
    shown = grown.table("tables/table_interventions.tsv")
    assert {row["toward"] for row in shown if row["change"] == "swap"} == {"ru", "zh", ""}


def test_documents_are_counted_where_given_and_can_be_given_later(grown, tmp_path):
    counts = table(grown, "metrics", "metric == 'documents'")
    assert set(zip(counts["pair"], counts["value"], strict=True)) == {
        ("en-de", 12),
        ("en-ru", 0),
        ("en-zh", 0),
    }
    project = grown.copy_to(tmp_path / "project")
    russian = {"tsv": "my text/dev ru.tsv", "documents": "my text/dev.docs"}
    project.configure(**{"corpora__text__pairs__en-ru__dev": [russian]})
    jobs = job_counts(project.run("-n"))
    assert jobs["read_documents"] == 1
    assert not jobs.keys() & {"read_part", "train_model", "translate", "dump_features"}


def test_a_variants_size_and_data(grown):
    def size(variant, metric):
        return final(grown, "multi", "en-ru", "", metric, variant)

    main = size("main", "parameters")
    assert (
        size("own-layer", "parameters") > size("own-layer", "parameters_for_one_language") == main
    )
    assert size("gated", "parameters") == main + 16
    fewer = read_json(grown.results / "models/one/ru-zh/fewer/multi/seed1/model.json")
    assert fewer["sentences_seen"] == dict.fromkeys(PAIRS, 2 * 200)


def test_editing_the_users_code_retrains_only_its_model(grown, tmp_path):
    project = grown.copy_to(tmp_path / "project")
    (project.folder / "my_models/__pycache__").mkdir()
    (project.folder / "my_models/__pycache__/__init__.cpython-310.pyc").write_text("compiled")
    assert job_counts(project.run("-n")) == {}
    project.edit("my_models/__init__.py", "torch.ones", "2 * torch.ones")
    assert job_counts(project.run("-n"))["train_model"] == 1


def test_the_figure_models(grown):
    shown = table(grown, "figures/figure_models", "way == 'plain'")
    for metric, is_before in (("isoscore_content", False), ("isoscore_content_before_norm", True)):
        rows = table(grown, "metrics", f"seed == '' and pair != 'all' and metric == {metric!r}")
        expected = values(rows.assign(value=1 + rows["value"] * (rows["dim"] - 1)), *PLACE, "layer")
        points = shown[(shown["norm"] == "before") == is_before]
        assert values(points, "model", "pair", "side", "layer") == pytest.approx(expected)


def test_the_figure_projection(grown):
    shown = drawn(grown, "projection", "side == 'decoder'")
    files = (np.load(grown.results / f"features/{MULTI}/text.dev/{pair}.npz") for pair in PAIRS)
    states = np.concatenate([file["decoder_content"][:, -1] for file in files])
    components, lengths, _ = np.linalg.svd(states - states.mean(axis=0))
    assert abs(shown["x"].to_numpy()) == pytest.approx(abs(components[:, 0]) * lengths[0], abs=1e-4)
    assert shown["language"].tolist() == ["ru"] * 24 + ["zh"] * 24
