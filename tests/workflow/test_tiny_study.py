import re
import shutil

import numpy as np

from isomt import isoscore
from isomt.files import read_json
from isomt.metrics import KEY_COLUMNS
from isomt.study.recipes import CONTROLS
from support.project import job_counts
from support.text import ROOT

MULTI = "one/ru-zh/main/multi/seed1"


def scores(project, **wanted):
    rows = (row for row in project.table("metrics.tsv") if wanted.items() <= row.items())
    return {(row["pair"], row["side"], row["layer"], row["metric"]): row["value"] for row in rows}


def test_metrics_have_a_unique_key_and_come_from_the_features(finished):
    rows = finished.table("metrics.tsv")
    assert list(rows[0]) == [*KEY_COLUMNS, "is_final_layer", "value", "n", "dim"]
    assert len({tuple(map(row.get, KEY_COLUMNS)) for row in rows}) == len(rows)
    files = [
        np.load(finished.results / f"features/{MULTI}/text.dev/en-{it}.npz") for it in ("ru", "zh")
    ]
    assert files[0]["decoder"].shape == (24, 3, 16) and files[0]["format_version"] == 1
    pooled = np.concatenate([file["decoder"][:, 2] for file in files])
    assert float(scores(finished, system="multi")["all", "decoder", "2", "isoscore"]) == isoscore(
        pooled
    )


def test_the_audit_accounts_for_every_pair_and_shards_are_gone(finished):
    steps = [row for row in finished.table("audit/filtering.tsv") if row["pair"] == "en-ru"]
    assert [row["step"] for row in steps] == [
        "read",
        "punctuation",
        "duplicate",
        "dev_overlap",
        "script",
        "length",
        "language",
        "similarity",
    ]
    assert [row["pairs_in"] for row in steps] == ["500", *(row["pairs_out"] for row in steps[:-1])]
    assert steps[-1]["pairs_out"] == finished.table("tables/table_sizes.tsv")[0]["train"]
    assert not list(finished.results.glob("corpora/*/*/shards/*"))


def test_the_report_stands_alone_and_says_what_it_is(finished):
    page = (finished.results / "report.html").read_text()
    assert "not comparable with the paper" in page and "small fitted models" in page
    assert all(
        link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    assert page.index('id="verdicts"') < page.index('id="tables"') < page.index('id="provenance"')
    assert "tok:zh" in page and "fairseq 0.12.3" in page
    assert (
        "my text/train ru.tsv"
        in read_json(finished.results / "provenance/provenance.json")["text_sha256"]
    )


def test_results_appear_in_snakemakes_report(project):
    project.run("--report", "snakemake.html")
    assert "figure_layers" in (project.folder / "snakemake.html").read_text()


def test_controls_and_the_trajectory_train_only_what_is_new(project):
    before = project.stored_models()
    project.configure(experiments__one__controls=list(CONTROLS), experiments__one__trajectory=True)
    project.run()
    after = project.stored_models()
    assert before.items() <= after.items()
    assert len(after) - len(before) == 4 * 2 + 3  # equal text is the main model already
    bi = {
        it: read_json(project.results / f"models/one/ru-zh/{it}/bi.en-ru/seed1/model.json")
        for it in ("main", *CONTROLS)
    }
    assert (
        bi["equal_updates"]["updates"]
        == read_json(project.results / f"models/{MULTI}/model.json")["updates"]
    )
    for control in ("multi_vocabulary", "tagged", "two_tags", "equal_text"):
        assert bi[control]["sentences_seen"] == bi["main"]["sentences_seen"]
    gaps = {
        row["variant"]: row
        for row in project.table("tables/table_controls.tsv")
        if row["side"] == "decoder"
    }
    assert list(gaps) == ["main", *CONTROLS] and gaps["two_tags"]["both_tags"]
    assert gaps["equal_text"]["share_left"] == "1.0" != gaps["tagged"]["share_left"]
    assert "5.0" in {row["x"] for row in project.table("figures/figure_trajectory.tsv")}


def test_imported_models_through_to_the_report(project):
    (project.folder / "cache/huggingface").symlink_to(ROOT / "cache/huggingface")
    (ROOT / "cache/huggingface").mkdir(exist_ok=True)

    def own(system, **settings):
        folder = project.folder / f"ours-{system}"
        shutil.copytree(project.results / f"data/one/ru-zh/vocabularies/{system}", folder)
        shutil.copy(project.results / f"models/one/ru-zh/main/{system}/seed1/checkpoint.pt", folder)
        files = {
            "checkpoint": "checkpoint.pt",
            "sentencepiece": "sentencepiece.model",
            "dictionary": "dict.txt",
        }
        return {
            "fairseq": {key: f"{folder.name}/{name}" for key, name in files.items()} | settings,
            "max_loss": 9,
        }

    project.configure(
        groups={"ru-zh": ["en-ru", "en-zh"], "de": ["en-de"]},
        imported={
            "mine": own("multi", encoder_tag="target", tag_format="<2{language}>"),
            "russian": own("bi.en-ru") | {"pairs": ["en-ru"], "partner": "mine"},
            "t5": {"huggingface": "google-t5/t5-small"},
            "gpt": {"huggingface": "distilbert/distilgpt2", "prompt": "English: {source}\nGerman:"},
        },
        experiments__one__groups=["ru-zh"],
        experiments__again={
            "corpus": "text",
            "models": ["mine", "russian"],
            "groups": ["ru-zh"],
            "beam": 2,
        },
        experiments__hub={"corpus": "text", "models": ["t5", "gpt"], "groups": ["de"], "beam": 1},
    )
    project.run()
    assert scores(project, system="multi").items() < scores(project, system="mine").items()
    assert (
        scores(project, system="bi", pair="en-ru").items()
        < scores(project, system="russian").items()
    )
    assert float(scores(project, system="t5")["en-de", "", "", "bleu"]) > 5
    widths = {(row["model"], row["dim"]) for row in project.table("tables/table_models.tsv")}
    assert widths == {("mine", "16"), ("russian", "16"), ("t5", "512"), ("gpt", "768")}
    verdicts = {
        row["scope"]: row["verdict"]
        for row in project.table("claims.tsv")
        if row["claim"] == "decoder_isoscore"
    }
    assert verdicts["table_hub"] == "not tested" and "in this run only" in verdicts["table_again"]
    assert job_counts(project.run("-n")) == {}
