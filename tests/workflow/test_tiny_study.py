import re

import numpy as np
import pytest
import sacrebleu

import isomt
from isomt import isoscore
from isomt.geometry.point_files import measure_file
from isomt.storage.bitext import read_pairs
from isomt.storage.columns import KEY_COLUMNS
from isomt.storage.files import read_json
from support.report import text_of_report
from support.text import ENVS, ROOT

MULTI = "one/ru-zh/main/multi/seed1"
DEV_SET = "corpora/text/en-ru/dev.tsv.zst"


def scores(project, **wanted):
    rows = (row for row in project.table("metrics.tsv") if wanted.items() <= row.items())
    return {(row["pair"], row["side"], row["layer"], row["metric"]): row["value"] for row in rows}


def test_metrics_have_a_unique_key_and_come_from_the_features(finished):
    rows = finished.table("metrics.tsv")
    assert list(rows[0]) == [*KEY_COLUMNS, "is_final_layer", "value", "n", "dim"]
    assert len({tuple(map(row.get, KEY_COLUMNS)) for row in rows}) == len(rows)
    files = [
        np.load(finished.results / f"features/{MULTI}/text.dev/en-{target}.npz")
        for target in ("ru", "zh")
    ]
    assert files[0]["decoder"].shape == (24, 3, 16) and files[0]["format_version"] == 1
    pooled = np.concatenate([file["decoder"][:, 2] for file in files])
    assert float(scores(finished, system="multi")["all", "decoder", "2", "isoscore"]) == isoscore(
        pooled
    )


def test_the_command_the_library_and_the_table_give_one_interval(finished):
    study, ends = isomt.load(finished.results), ("", "_low", "_high")
    listed = scores(finished, system="multi")

    def in_the_table(pair):
        return [float(listed[pair, "decoder", "2", f"isoscore_debiased{end}"]) for end in ends]

    for pair in ("en-ru", "all"):
        found = isomt.estimate(study.features(system="multi", pair=pair))
        assert [found.value, *found.interval] == pytest.approx(in_the_table(pair))
    file = finished.results / f"features/{MULTI}/text.dev/en-zh.npz"
    measured = measure_file(file)["decoder"][2]
    assert [measured[f"isoscore_debiased{end}"] for end in ends] == in_the_table("en-zh")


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
    assert "not comparable with the paper" in page and "with small fitted models" in page
    assert all(
        link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    assert page.index('id="tables"') < page.index('id="verdicts"') < page.index('id="provenance"')
    assert "tok:zh" in page and "fairseq 0.12.3" in page
    assert (
        "my text/train ru.tsv"
        in read_json(finished.results / "provenance/provenance.json")["text_sha256"]
    )


def test_toy_models_stand_beside_their_baselines_and_the_report_says_so_first(finished):
    sources, references = zip(*read_pairs(finished.results / DEV_SET), strict=True)
    found = scores(finished, system="multi", pair="en-ru", side="")
    copied = sacrebleu.corpus_chrf(sources, [references]).score
    assert float(found["en-ru", "", "", "chrf_copy"]) == copied
    row = finished.table("tables/table_one.tsv")[0]
    assert list(row)[4:7] == ["bleu", "bleu_copy", "bleu_lookup"]
    assert row["bleu_lookup"] == found["en-ru", "", "", "bleu_lookup"]
    assert float(row["bleu_lookup"]) > float(row["bleu"])
    opening = text_of_report(finished.results).partition("The summary in more detail")[0]
    assert "The models translate badly" in opening and "3 of 3 do no better" in opening


def test_results_appear_in_snakemakes_report(project):
    project.run("--report", "snakemake.html")
    assert "figure_layers" in (project.folder / "snakemake.html").read_text()


def test_the_python_example_of_the_docs_goes_from_the_results_to_a_plot(project):
    page = (ROOT / "docs/python.md").read_text()
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.S))
    for theirs, ours in {
        "results/demo": "results/tiny",
        '"ted"': '"one"',
        '"multiparallel"': '"text"',
    }.items():
        code = code.replace(theirs, ours)
    project.environment = {"PYTHONPATH": "workflow/scripts"}
    printed = project.call(ENVS / "report/bin/python", "-c", code)
    assert (
        printed.startswith("Estimate(value=") and (project.folder / "gap.png").stat().st_size > 5000
    )


def test_status_after_the_run(finished):
    status = finished.call("isomt", "status", "study.yaml")
    assert "3 finished" in status and "best BLEU" in status and "The last run ended" in status
